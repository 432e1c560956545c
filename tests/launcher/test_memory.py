"""The limit on memory that really applies."""

import pytest

from glassbiome.errors import UserError
from glassbiome.launcher.memory import Limit, check_memory, memory_limit

GB = 2**30


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/job/step", {"job/step/memory.max": "max", "job/memory.max": GB}),
        ("0::/hidden/from/a/container", {"memory.max": GB}),
        (
            "5:cpu:/other\n4:hugetlb,memory:/job",
            {"memory/job/memory.limit_in_bytes": GB, "memory/memory.limit_in_bytes": 2**63},
        ),
    ],
)
def test_the_lowest_control_groups_limit_holds(tmp_path, membership, files):
    files = {"proc/self/cgroup": membership} | {f"sys/fs/cgroup/{name}": size for name, size in files.items()}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert memory_limit(tmp_path, {}) == (1024, "this container or job is limited to")


@pytest.mark.parametrize(
    "job", [{"SLURM_MEM_PER_NODE": "600"}, {"SLURM_MEM_PER_CPU": "200", "SLURM_CPUS_ON_NODE": "3"}]
)
def test_so_does_a_slurm_allocation(tmp_path, job):
    assert memory_limit(tmp_path, job) == (600, "this Slurm job has")


def test_with_neither_it_is_the_machines(tmp_path):
    assert memory_limit(tmp_path, {"SLURM_MEM_PER_NODE": "0"}).origin == "this machine has"


def test_every_step_that_does_not_fit_is_named_with_the_way_round():
    with pytest.raises(UserError) as error:
        check_memory(
            {"small": 8192, "large": 10240, "larger": 20480}, Limit(8192, "this machine has"), {"large": "Use less"}
        )
    large, larger = error.value.problems
    assert large.startswith("large needs about 10.0 GB of memory, and this machine has 8.0 GB. Use less; or run it on")
    assert larger.startswith("larger needs about 20.0 GB")
