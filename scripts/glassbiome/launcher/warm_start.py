"""Starts local jobs from processes that have already imported their libraries.

Starting Python and importing NumPy or pandas takes longer than most of a small study's jobs do. So a few starter
processes import what a script needs once, and fork a fresh process for each job. A job with a conda env, a container
or several threads, and any job on a cluster, is started by Snakemake as usual.
"""

import ast
import atexit
import gc
import inspect
import multiprocessing
import os
import pickle
import runpy
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from functools import cache, wraps
from itertools import takewhile
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from snakemake.iocontainers import Snakemake

# As Snakemake sets them for a job of one thread. The libraries read them as they load.
ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")}
_idle: list["_Starter"] = []


def with_warm_start(as_usual: Callable[..., None], script: Path, config: Mapping[str, Any]) -> Callable[..., None]:
    """`as_usual` is the function by which Snakemake runs a job of the rule that has this script."""
    signature = inspect.signature(as_usual)

    @wraps(as_usual)
    def run(*arguments: Any) -> None:
        job = signature.bind(*arguments).arguments
        if job["threads"] > 1 or any(job[name] for name in ("conda_env", "container_img", "env_modules", "shadow_dir")):
            as_usual(*arguments)
            return
        parts = [job[name] for name in ("input", "output", "params", "wildcards", "threads", "resources", "log")]
        snakemake = Snakemake(*parts, dict(config), job["rule"], job["bench_iteration"], script.parent)
        try:
            starter = _idle.pop()
        except IndexError:
            starter = _Starter()
        status, record = starter.run(script, snakemake, job["bench_record"])
        if record is not None:
            vars(job["bench_record"]).update(vars(record))
        if status:
            raise subprocess.CalledProcessError(status, f"{sys.executable} {script}")

    return run


class _Starter:
    """A process that runs one job at a time, and ends when Snakemake does."""

    def __init__(self) -> None:
        self._connection, theirs = multiprocessing.Pipe()
        command = [sys.executable, "-P", "-m", __name__, str(theirs.fileno())]
        self._process = subprocess.Popen(command, pass_fds=[theirs.fileno()], env=os.environ | ONE_THREAD)
        theirs.close()
        atexit.register(self._close)

    def run(self, script: Path, snakemake: Snakemake, benchmark: Any) -> tuple[int, Any]:
        """The job's exit status, and its `benchmark` record filled in."""
        try:
            self._connection.send((script, pickle.dumps(snakemake), benchmark))
            reply = self._connection.recv()
        except (EOFError, OSError):
            return self._process.wait() or 1, None
        _idle.append(self)
        return reply

    def _close(self) -> None:
        self._connection.close()
        self._process.wait()


def _serve(connection: Connection) -> None:
    from snakemake.benchmark import benchmarked

    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        while True:
            script, snakemake, benchmark = connection.recv()
            _import_libraries(script)
            job = multiprocessing.get_context("fork").Process(target=_run_script, args=(connection, script, snakemake))
            job.start()
            with benchmarked(job.pid, benchmark) if benchmark else nullcontext():
                job.join()
            connection.send((job.exitcode, benchmark))


@cache
def _import_libraries(script: Path) -> None:
    """Run the imports at the top of a script. One that follows other code may depend on it, and is left to the job."""
    statements = ast.parse(script.read_bytes()).body[1:]  # after the docstring
    imports = takewhile(lambda statement: isinstance(statement, ast.Import | ast.ImportFrom), statements)
    exec(compile(ast.Module(list(imports), []), script, "exec"), {})
    gc.freeze()  # or else each job's collector would copy the memory that it shares with this process


def _run_script(connection: Connection, script: Path, pickled: bytes) -> None:
    connection.close()
    snakemake = pickle.loads(pickled)
    os.environ.update(dict.fromkeys(("TMPDIR", "TMP", "TEMPDIR", "TEMP"), snakemake.resources.tmpdir))
    runpy.run_path(str(script), {"snakemake": snakemake}, "__main__")


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
