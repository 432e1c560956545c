import numpy as np
import pandas as pd
import pytest
from interpret.glassbox import ExplainableBoostingClassifier
from sklearn.feature_selection import SelectFdr

from glassbiome.models.ebm import DETECTED, EBM, quantile_cuts
from glassbiome.models.names import PRESETS
from glassbiome.models.shapes import boosting

PAPER = PRESETS["ebm_paper"].settings | {"bags": 3, "rounds": 20}


def noise(samples=200, features=50):
    rng = np.random.default_rng(1)
    return pd.DataFrame(rng.lognormal(size=(samples, features))).add_prefix("f"), np.arange(samples) % 2 == 0


def test_the_interpret_model_gives_the_same_scores(data):
    model, new = EBM().fit(*data[:2]), data[2]
    proportions = new.div(new.sum(axis=1), axis=0).astype("float32")[model.ebm_.term_names_]
    assert list(model.explain(new)) == model.ebm_.term_names_
    np.testing.assert_allclose(model.ebm_.decision_function(proportions), model.decision_function(new), atol=1e-12)
    assert model.ebm_.explain_global().data()["names"] == model.ebm_.term_names_
    assert len(model.ebm_.explain_local(proportions[:1]).data(0)["scores"]) == len(model.relevance_)
    np.testing.assert_allclose(model.ebm_.term_importances(), model.relevance_[model.ebm_.term_names_])


def test_relevance_is_the_mean_absolute_contribution(data):
    model = EBM().fit(*data[:2])
    np.testing.assert_allclose(model.explain(data[0]).abs().mean()[model.relevance_.index], model.relevance_)


def test_a_rare_marker_is_kept_where_quantiles_erase_it():
    X, y = noise()
    X["rare"] = np.where(y & (np.arange(len(y)) < 24), 0.01, 0)
    assert EBM().fit(X, y).explain(X)["rare"][X["rare"] > 0].min() > 0.2
    assert "rare" not in EBM(zero_bin=False).fit(X, y).relevance_


def test_a_genus_is_found_where_its_species_are_each_too_rare():
    X, y = noise(features=20)
    X.columns = [f"f__F|g__G{k}|s__{k}" for k in range(20)]
    for species in range(30):
        X[f"f__F|g__Marker|s__{species}"] = (np.arange(len(y)) == 2 * species) * 0.1
    assert EBM().fit(X, y).relevance_.index[0] == "f__F|g__Marker"


def test_a_few_features_are_kept_when_none_passes():
    model = EBM().fit(*noise(40))
    assert model.fit_.passed == 0
    assert 5 <= len(model.relevance_) <= 20


def test_a_wide_table_is_capped():
    X, y = noise(60, 3000)
    X.iloc[y, :1000] *= 5
    assert 0 < len(EBM(max_features=50).fit(X, y).relevance_) <= 50


def test_the_published_screen_is_scikit_learns(data):
    X, y = data[:2]
    expected = SelectFdr(alpha=0.05).fit(np.log1p(1e6 * X.div(X.sum(axis=1), axis=0)).loc[:, X.any()], y)
    assert set(EBM(**PAPER).fit(X, y).relevance_.index) == set(expected.get_feature_names_out())


def test_early_stopping_never_divides_a_subject(data, monkeypatch):
    seen, boost = [], boosting.boost
    monkeypatch.setattr(boosting, "boost", lambda **given: seen.append(given["bag"]) or boost(**given))
    subjects = np.arange(len(data[1])) // 3
    EBM(**PAPER).fit(*data[:2], subjects=subjects)
    bags = pd.DataFrame(seen).T
    assert bags.shape[1] == 3 and (bags.nunique() == 2).all()
    assert (bags.groupby(subjects).nunique() == 1).all(axis=None)


@pytest.mark.parametrize(("bags", "share", "monotone"), [(1, 0, None), (3, 0.2, [1, -1, 1, 1, 1])])
def test_boosting_gives_what_interprets_public_class_gives(bags, share, monotone):
    rng = np.random.default_rng(0)
    bins, weights = rng.integers(0, 4, (5, 200)), rng.random(200) + 0.5
    labels, held = rng.normal(size=200) < bins[0] - bins[1], rng.random((bags, 200)) < share
    recipe = boosting.Boosting(300 if share else 3, 3, 0.08, 3, 2, 0.5, 10, monotone)
    intercept, steps = recipe.run(bins, np.full(5, 4), labels, weights, held, seed=7)
    public = ExplainableBoostingClassifier(
        **vars(recipe),
        feature_types=[[0.5, 1.5, 2.5]] * 5,
        interactions=0,
        greedy_ratio=0,
        outer_bags=bags,
        n_jobs=1,
        random_state=7,
    ).fit(bins.T, labels, weights, np.where(held.T, -1, 1))
    ours = intercept + np.take_along_axis(steps.reshape(5, 4), bins, axis=1).sum(axis=0)
    theirs = public.decision_function(bins.T)
    np.testing.assert_allclose(ours - ours.mean(), theirs - theirs.mean(), atol=1e-6)
    assert ours.mean() == pytest.approx(theirs.mean(), abs=0.05)


def test_cuts_of_a_worked_case():
    def cuts(bins, zero_bin):
        values = np.array([[0, 0, 0, 0, 0, 7], [1, 2, 3, 4, 5, 6], [0, 0, 0, 2, 4, 6], [3, 3, 3, 3, 3, 3.0]])
        return [row[np.isfinite(row)].tolist() for row in quantile_cuts(values, bins, zero_bin)]

    assert cuts(3, zero_bin=True) == [[DETECTED], [2.5, 4.5], [DETECTED, 3], []]
    assert cuts(2, zero_bin=False) == [[], [3.5], [1], []]
