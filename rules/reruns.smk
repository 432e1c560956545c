# For every rule above, a job is up to date if its inputs' content, its settings and its version are as recorded.

from snakemake.settings.types import RerunTrigger

from glassbiome.fingerprints import digest
from glassbiome.launcher.reruns.hooks import take_over


def code_and_pins(rule):
    """The version of a step that states none."""
    return digest([SOURCES.code(Path(rule.script).stem), pins_of(rule.conda_env)])[:16]


OWN_RULES = [rule for rule in workflow.rules if rule.module_globals is globals()]
RERUNS = take_over(workflow, OWN_RULES, TARGETS, code_and_pins)
RERUNS.before_first_job = BEFORE_FIRST_JOB

# This setting holds for all rules, so a workflow that uses ours as a module makes its own choice.
if workflow.modifier.is_main_snakefile() and workflow.dag_settings:
    workflow.dag_settings.rerun_triggers = {RerunTrigger.MTIME}
