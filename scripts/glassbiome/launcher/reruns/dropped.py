"""Removal of the results that the study no longer asks for. Only files that a job of ours has recorded are touched."""

import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from glassbiome.launcher.reruns.records import WORK, Job, Record, record_path, recorded_names


def dropped_files(
    study: Mapping[Job, Record | None], given: Iterable[str], unrecorded: Iterable[str] = ()
) -> list[str]:
    """The files, recorded or `unrecorded`, that no job of the study reads or writes.

    Stored work and the files `given` stay. `study` has each job's record, which then need not be read again.
    """
    names = {job.name: record for job, record in study.items()}
    made = {path for job in study for path in job.outputs}
    used = made.union(given, *(job.inputs + job.logs for job in study))
    files = [path for path in unrecorded if path not in used]
    for name in recorded_names():
        if record := names.get(name) or Record.read(name):
            # Stored work is outdated only once another step writes its files, as trimming does with no host removal.
            is_stored = record.sample and name not in names and made.isdisjoint(record.outputs)
            stored = [path for path in record.outputs if is_stored and not path.startswith(WORK)]
            files += [path for path in [*record.outputs, *record.logs] if path not in used and path not in stored]
            if name not in names and not stored:
                files.append(str(record_path(name)))
    return _not_in_use(files, used)


def _not_in_use(files: list[str], used: Collection[str]) -> list[str]:
    """The results among `files` that hold none of `used`. A user may give a result as a table, by any path or link."""
    files = [path for path in dict.fromkeys(files) if _is_result(Path(path))]
    real = [Path(path).resolve() for path in used] if files else []
    protected = {folder for path in real for folder in (path, *path.parents)}
    return [path for path in files if Path(path).resolve() not in protected]


def _is_result(path: Path) -> bool:
    return path.parts[0] == "results" and ".." not in path.parts and path.exists()


def remove(path: Path) -> None:
    """Remove a file or folder, and the folders that this leaves empty."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
    with suppress(OSError):
        for folder in path.parents[:-2]:
            folder.rmdir()
