# What holds across all jobs: the machine's memory, and the number of downloads at a time.

from glassbiome.launcher.memory import Limit, check_memory, memory_limit

DOWNLOADS_AT_ONCE = 4  # ENA refuses a client that opens many connections

GIVEN_MB = workflow.global_resources["mem_mb"].value if "mem_mb" in workflow.global_resources else None
MEMORY_LIMIT = Limit(GIVEN_MB, "`--resources mem_mb` allows") if GIVEN_MB else memory_limit()
# For each rule that holds a reference in memory: a function that gives its need in MB, and how to do with less.
MEMORY_NEEDS = {}
MEMORY_REMEDIES = {}

if "downloads" not in workflow.global_resources:
    workflow.register_resource("downloads", DOWNLOADS_AT_ONCE)


def jobs_run_here():
    """A dry run hides the executor, but only a cluster's has both a number of nodes and default resources."""
    settings = workflow.resource_settings
    on_cluster = workflow.dryrun and settings.nodes and "mem_mb" in (settings.default_resources or ())
    return workflow.is_main_process and workflow.local_exec and not on_cluster and not workflow.touch


def refuse_what_does_not_fit(steps):
    if jobs_run_here():
        with checked():
            needs = {step: need() for step, need in MEMORY_NEEDS.items() if step in steps}
            check_memory(needs, MEMORY_LIMIT, MEMORY_REMEDIES)


def limit_memory():
    """Snakemake then starts only such jobs together as fit, and runs alone one that asks for more than there is."""
    refuse_what_does_not_fit({Path(job.rule.script).stem for job in workflow.dag.needrun_jobs() if job.rule.script})
    if jobs_run_here() and not GIVEN_MB:
        workflow.register_resource("mem_mb", MEMORY_LIMIT.mb)


BEFORE_FIRST_JOB.append(limit_memory)
