# Local jobs of the rules above start from processes that have already imported their libraries.

from glassbiome.launcher.warm_start import with_warm_start

# A workflow that uses ours as a module may override its rules, so there Snakemake starts every job.
if workflow.is_main_process and workflow.modifier.is_main_snakefile() and not USES_CONDA:
    for own_rule in workflow.rules:
        if own_rule.script:
            script_file = workflow_file(f"scripts/{Path(own_rule.script).name}")
            own_rule.run_func = with_warm_start(own_rule.run_func, script_file, config)
