# For every rule above, a job is up to date if its inputs' content, its settings and its version are as recorded.

from snakemake.settings.types import RerunTrigger

from glassbiome.fingerprints import digest
from glassbiome.launcher.reruns.hooks import reruns_of
from glassbiome.reads.versions import VERSIONS


def version_of(rule):
    script = Path(rule.script).stem
    # This is asked of every script, since it also fetches the library of a workflow that is a remote module.
    code_hash = SOURCES.code(script)
    return VERSIONS.get(script) or digest([code_hash, pins_of(rule.conda_env)])[:16]


RERUNS = reruns_of(workflow, config, TARGETS)
RERUNS.before_first_job = BEFORE_FIRST_JOB
for own_rule in workflow.rules:
    if own_rule.module_globals is globals():
        RERUNS.add(own_rule, version_of)

# This setting holds for all rules, so a workflow that uses ours as a module makes its own choice.
if workflow.modifier.is_main_snakefile() and workflow.dag_settings:
    workflow.dag_settings.rerun_triggers = {RerunTrigger.MTIME}
