"""Runs to and from the tables that moocore uses."""

import moocore
import numpy as np


def read_runs(path):
    table = moocore.read_datasets(path)
    return [table[table[:, -1] == run, :-1] for run in np.unique(table[:, -1])]


def labeled(runs):
    return np.vstack(runs), np.repeat(np.arange(1, len(runs) + 1), [len(run) for run in runs])
