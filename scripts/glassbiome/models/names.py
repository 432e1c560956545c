"""The models that a config can name. Plain Python, since the Snakefile reads it."""

from typing import Any, NamedTuple


class Preset(NamedTuple):
    """An estimator with some of its settings."""

    family: str
    settings: dict[str, Any]
    seconds: float  # about how long one fit of a usual study takes, for dividing fits into jobs


_EBM_PAPER = {
    "ranks": [],
    "screen_scale": "log_ppm",
    "by_cohort": False,
    "fdr": 0.05,
    "min_features": 1,
    "max_features": 5000,
    "bins": "paper",
    "zero_bin": False,
    "rounds": 2000,
    "smoothing_rounds": 0,
    "learning_rate": 0.01,
    "shrinkage": 0.0,
    "bags": 24,
    "validation_size": 0.15,
}
_DEEPCODA_PAPER = {
    "max_parts": None,
    "max_features": None,
    "by_cohort": False,
    "start": "glorot",
    "zero_sum_penalty": 1.0,
    "l1": 0.01,
    "l2": 0.0,
    "head_l2": 0.0,
    "epochs": 200,
    "batch_size": 32,
    "learning_rate": 0.001,
}
PRESETS = {
    "ebm": Preset("ebm", {}, 0.01),
    "ebm_panel": Preset("ebm", {"panel_size": 20}, 0.01),
    "ebm_paper": Preset("ebm", _EBM_PAPER, 2),
    "deepcoda": Preset("deepcoda", {}, 0.003),
    "deepcoda_linear": Preset("deepcoda", {"self_explain": False}, 0.002),
    "deepcoda_paper": Preset("deepcoda", _DEEPCODA_PAPER, 0.1),
    "forest": Preset("baseline", {}, 1),
    "lasso": Preset("baseline", {}, 1),
}


def is_baseline(model: str) -> bool:
    """Baselines are validated but not saved or explained."""
    return PRESETS[model].family == "baseline"


def is_panel(config: dict[str, Any], model: str) -> bool:
    """Does the model have a points table?"""
    return "panel_size" in PRESETS[model].settings | config["model_settings"].get(model, {})


def panel_is_of_ebm(config: dict[str, Any]) -> bool:
    """Is `ebm_panel` made from the very model that `ebm` is, so that one job can validate both?"""
    full, panel = (config["model_settings"].get(model, {}) for model in ("ebm", "ebm_panel"))
    alike = full == {name: value for name, value in panel.items() if name != "panel_size"}
    return alike and {"ebm", "ebm_panel"} <= set(config["models"])


def model_settings(config: dict[str, Any], model: str, profile: str) -> dict[str, Any]:
    """The arguments of a model's estimator, under a checked config."""
    family, preset, _ = PRESETS[model]
    settings = {**preset, **config["model_settings"].get(model, {}), "random_state": config["seed"]}
    if family == "deepcoda":
        settings["device"] = config["device"]
    if "transform" in settings:  # to scikit-learn, an estimator with this attribute is a transformer
        settings["input_scale"] = settings.pop("transform")
    if settings.get("bins") == "paper" and (kind := config["tables"].get(profile, {}).get("kind")):
        settings["bins"] = paper_bins(kind)
    return settings


def paper_bins(kind: str) -> int:
    """How many bins the published EBM gives each kind of profile."""
    return 2 if kind == "taxa" else 20


def check_models(config: dict[str, Any]) -> list[str]:
    """The problems with a config's models that its schema cannot see."""
    models = config["models"]
    problems = [
        f"model_settings has settings for {model}, which is not in `models`; add it there or remove them."
        for model, settings in config["model_settings"].items()
        if settings and model not in models
    ]
    if (primary := config["primary"].get("model")) and primary not in models:
        problems.append(f"primary.model is {primary}, which is not in `models`; add it there or name one of {models}.")
    if "olopo" in config["analyses"] and "lopo" not in config["analyses"]:
        problems.append("The analysis olopo chooses its features from the lopo fits; add lopo to `analyses`.")
    return problems
