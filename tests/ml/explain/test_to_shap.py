import matplotlib.pyplot as plt
import pytest
import shap


def test_shaps_own_plots_take_an_explanation(filled, model):
    ours = filled.explain(model, sample=40)
    theirs = ours.to_shap()
    assert isinstance(theirs, shap.Explanation) and theirs.feature_names == ours.names
    assert theirs.base_values + theirs.values.sum(axis=1) == pytest.approx(ours.prediction)

    def labels(axes):
        plt.close("all")
        return " ".join(it.get_text() for it in axes.get_xticklabels() + axes.get_yticklabels())

    plt.switch_backend("agg")
    assert "temperature_c" in labels(shap.plots.beeswarm(theirs, show=False))
    assert "temperature_c" in labels(shap.plots.bar(theirs, show=False))
    for row in range(2):
        drawn = shap.plots.waterfall(theirs[row], show=False).figure.axes[0]
        assert f"{ours.shown['support'][row]} = support" in labels(drawn)
    assert "silica" in labels(shap.plots.scatter(theirs[:, "support"], show=False))
    for name in ("loading", "support"):
        for colour in (theirs, theirs[:, "support"], theirs[:, "loading"]):
            assert labels(shap.plots.scatter(theirs[:, name], color=colour, show=False))
