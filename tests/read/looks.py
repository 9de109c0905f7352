"""Plain views of a dataset, for assertions."""

from sklearn.metrics import roc_auc_score


def truth(dataset):
    return dataset.samples[0].truth.tolist()


def scores(dataset):
    return {
        name: None if model.scores is None else model.scores.tolist()
        for sample in dataset.samples
        for name, model in sample.predictions.items()
    }


def only(dataset):
    [sample] = dataset.samples
    [model] = sample.predictions.values()
    return model


def rows(dataset):
    return list(zip(truth(dataset), only(dataset).scores.tolist(), strict=True))


def auc(dataset):
    labels = dataset.samples[0].truth
    return roc_auc_score(labels[labels >= 0], only(dataset).scores[labels >= 0])


def choices(dataset):
    return {choice.code: choice.values for choice in dataset.choices}


def groups(dataset, at=0):
    """Give each row's group."""
    grouping = dataset.samples[0].groupings[at]
    return [grouping.groups[code].value for code in grouping.codes]
