"""Studies as plain lists, and pymoo's solutions by pymoo's own account."""


def listed(study):
    return {p: {a: [front.tolist() for front in runs] for a, runs in groups.items()} for p, groups in study.items()}


def only(study):
    """The runs of a study's one algorithm on its one problem."""
    (groups,) = study.values()
    (runs,) = groups.values()
    return runs


def fronts(study):
    return [front.tolist() for front in only(study)]


def feasible(population):
    return [] if population is None else [one.F.tolist() for one in population if one.CV[0] <= 0]
