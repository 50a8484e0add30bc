"""Drawing made-up plots in the tests' own process."""

import matplotlib as mpl
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import pyplot as plt

from doublesix.checking import Doubt, Mistake, figures
from doublesix.suites import evidence


def taken(source, names):
    """The plots that this code draws, as a judge gets them."""
    plt.switch_backend("agg")
    figures.record()
    figures.take()
    try:
        exec(source, {"mpl": mpl, "np": np, "pd": pd, "plt": plt, "sns": sns} | names)
        return evidence.decode(evidence.encode(figures.take()))
    finally:
        plt.close("all")


def verdict(judge, *arguments):
    try:
        with np.errstate(all="ignore"):
            return judge(*arguments)
    except (Mistake, Doubt) as raised:
        return raised.verdict()
