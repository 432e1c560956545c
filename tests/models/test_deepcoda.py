import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import roc_auc_score

from glassbiome.data.abundances import Abundances
from glassbiome.data.outcome_kinds import two_classes
from glassbiome.data.training import Training
from glassbiome.errors import UserError
from glassbiome.models.contrasts import training as contrast_training
from glassbiome.models.deepcoda import DeepCoDA
from glassbiome.models.names import PRESETS


@pytest.fixture(scope="module")
def model(data):
    return DeepCoDA().fit(*data[:2])


def interaction(samples, parts=20):
    """The log-odds are the product of two log-ratios, neither of which says anything alone."""
    rng = np.random.default_rng(0)
    logs = rng.normal(size=(samples, parts))
    return np.exp(logs), rng.logistic(size=samples) < 2 * (logs[:, 0] - logs[:, 1]) * (logs[:, 2] - logs[:, 3])


def test_contrasts_sum_to_zero_are_short_and_differ(model):
    contrasts = model.contrasts_
    np.testing.assert_allclose(contrasts.sum(axis=1), 0, atol=1e-14)
    assert (contrasts != 0).sum(axis=1).between(2, 20).all()
    assert np.abs(np.corrcoef(contrasts)[np.triu_indices(5, 1)]).max() < 0.9
    assert set(model.relevance_.index) == set(contrasts.columns[contrasts.any()])


def test_both_levels_of_explanation_agree(model, study, data):
    new = data[2] + 1
    weights, values = model.weights(new), model.contrast_values(new)
    pd.testing.assert_frame_equal(weights * values, model.explain(new))
    assert (weights.std() > 0).all() and (weights.mean() > 0).all()
    assert ((values - np.log(new) @ model.contrasts_.T).std() < 1e-6).all()
    assert (np.sign(model.contrasts_.sum()[study.markers.index]) == np.sign(study.markers)).all()


def test_relevance_is_the_mean_size_of_a_features_part(data):
    X = data[0] + 1
    model, logs = DeepCoDA().fit(X, data[1]), np.log(X.div(X.sum(axis=1), axis=0))
    parts = (model.weights(X) @ model.contrasts_) * (logs - logs.mean())
    np.testing.assert_allclose(parts.abs().mean()[model.relevance_.index], model.relevance_, rtol=1e-3)


def test_it_learns_an_interaction_that_the_linear_model_cannot():
    X, y = interaction(1600)
    full, linear = (
        DeepCoDA(self_explain=own).fit(X[:600], y[:600]).decision_function(X[600:]) for own in (True, False)
    )
    assert roc_auc_score(y[600:], full) > 0.8
    assert roc_auc_score(y[600:], linear) < 0.6


def test_self_explanation_costs_a_small_cohort_nothing(data):
    X, y, new, new_y = data
    full, linear = (DeepCoDA(self_explain=own).fit(X[:40], y[:40]).decision_function(new) for own in (True, False))
    assert roc_auc_score(new_y, full) > roc_auc_score(new_y, linear) - 0.02


def test_the_trial_of_interactions_never_divides_a_subject(monkeypatch):
    held, beats = [], contrast_training._beats
    monkeypatch.setattr(contrast_training, "_beats", lambda *given: held.append(given[-1]) or beats(*given))
    X, y = (np.repeat(each, 3, axis=0) for each in interaction(260))
    DeepCoDA().fit(X, y, subjects=np.arange(len(y)) // 3)
    assert set(np.unique(held[0] // 3, return_counts=True)[1]) == {3}


@pytest.mark.parametrize("settings", [{}, PRESETS["deepcoda_paper"].settings | {"epochs": 5}], ids=["ours", "paper"])
def test_a_model_does_not_depend_on_its_batch(data, settings):
    X, y = data[:2]
    table, rows = Abundances.close(X.to_numpy(), X.columns), np.arange(len(y))
    trainings = [
        Training(keep, two_classes(y[keep]), 0 * keep, keep) for keep in (rows[rows % 7 != fold] for fold in range(7))
    ]

    def scores(memory_mb):
        fits = DeepCoDA(**settings, memory_mb=memory_mb).fit_many(table, trainings)
        return [fit.model.score(table, rows) for fit in fits]

    np.testing.assert_allclose(scores(100), scores(0.001), atol=1e-4)


@pytest.mark.parametrize("loss", ["cross_entropy", "squared_error"])
def test_the_published_recipe_learns_with_a_soft_zero_sum(loss):
    rng = np.random.default_rng(0)
    X, y = rng.lognormal(0, 0.3, (256, 4)), np.arange(256) % 2 == 0
    X[y, 1:] *= 3
    model = DeepCoDA(**PRESETS["deepcoda_paper"].settings | {"loss": loss, "epochs": 100}).fit(X, y)
    assert roc_auc_score(y, model.decision_function(X)) > 0.95
    assert 0 < model.contrasts_.sum(axis=1).abs().max() < 0.3


@pytest.mark.parametrize("parts", [2, 3, 4, 7])
def test_a_few_parts_are_enough(parts):
    X, y = np.random.default_rng(0).lognormal(size=(100, parts)), np.arange(100) % 2 == 0
    X[y, 0] *= 20
    assert roc_auc_score(y, DeepCoDA().fit(X, y).decision_function(X)) > 0.9


def test_count_methods_refuse_proportions(data):
    with pytest.raises(UserError, match="needs counts"):
        DeepCoDA(zeros="czm").fit(data[0] / 7, data[1])


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
def test_a_gpu_agrees_with_the_cpu(data):
    cpu, gpu = (DeepCoDA(device=device).fit(*data[:2]).decision_function(data[2]) for device in ("cpu", "cuda"))
    np.testing.assert_allclose(gpu, cpu, atol=1e-2)
