"use strict";

const byId = (id) => document.getElementById(id);

// A string child becomes a text node, so users' text is never parsed as markup.
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function inflate(holder) {
  const text = atob(holder.dataset.packed);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate")));
}

const unpack = (holder) => (holder.unpacked ??= inflate(holder).json());
const attachment = (name) => [...byId("attachments").children].find((each) => each.dataset.name === name);

// An attached TSV file, as an object of text for each row.
function readTable(name) {
  const holder = attachment(name);
  return (holder.rows ??= inflate(holder).text().then(parseTable));
}

function parseTable(text) {
  const rows = [[]];
  for (const [, quoted, plain, end] of text.matchAll(/(?:"((?:[^"]|"")*)"|([^\t\n]*))([\t\n])/g)) {
    // The apostrophe only keeps a spreadsheet from taking the cell for a formula.
    rows.at(-1).push((plain ?? quoted.replaceAll('""', '"')).replace(/^'(?=['\s]*[=+@-].)/s, ""));
    if (end === "\n") rows.push([]);
  }
  const [titles, ...body] = rows.slice(0, -1);
  return body.map((cells) => Object.fromEntries(titles.map((title, at) => [title, cells[at]])));
}

function save(blob, name) {
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name }).click();
}

async function handOver(name) {
  const holder = attachment(name);
  if (name.endsWith(".html")) {
    const page = new Blob([await inflate(holder).blob()], { type: "text/html;charset=utf-8" });
    return open(URL.createObjectURL(page));
  }
  const part = holder.dataset.rows ? `.first-${holder.dataset.rows}-rows` : "";
  save(await inflate(holder).blob(), name.replaceAll("/", ".").replace(/(\.tsv)(\.gz)?$/, `${part}$1`));
}

// `source` is the text of an SVG, whose size is in points. A PNG has 300 dots to the inch.
async function saveImage(source, name) {
  if (name.endsWith(".svg")) return save(new Blob([source], { type: "image/svg+xml" }), name);
  const image = Object.assign(new Image(), { src: `data:image/svg+xml;charset=utf-8,${encodeURIComponent(source)}` });
  await image.decode();
  const [width, height] = [image.naturalWidth, image.naturalHeight].map((pixels) => Math.round((pixels * 300) / 96));
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  canvas.toBlob((blob) => save(blob, name));
}

function svgOf(figure) {
  const image = figure.querySelector("img, svg");
  if (!image.src) return new XMLSerializer().serializeToString(image);
  return decodeURIComponent(image.src.slice(image.src.indexOf(",") + 1));
}

function unfoldTo(target) {
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (link?.dataset.file) handOver(link.dataset.file);
  else if (link?.dataset.image) saveImage(svgOf(link.closest("figure")), link.getAttribute("href").split("/").pop());
  else return unfoldTo(link?.hash && byId(link.hash.slice(1)));
  event.preventDefault();
});

byId("unfold").addEventListener("click", ({ target }) => {
  const opening = target.textContent.startsWith("Unfold");
  document.querySelectorAll("main details").forEach((fold) => (fold.open = opening));
  target.textContent = opening ? "Fold all" : "Unfold all";
});

// Paper has no clicks, so a printed copy also gets the cohorts and the methods.
addEventListener("beforeprint", () => {
  const folded = [byId("cohorts"), byId("text")].filter((fold) => !fold.open);
  folded.forEach((fold) => (fold.open = true));
  addEventListener("afterprint", () => folded.forEach((fold) => (fold.open = false)), { once: true });
});

unfoldTo(byId(location.hash.slice(1)));
