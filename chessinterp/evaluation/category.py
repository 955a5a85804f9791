"""The concept family that accounts for most of a scorer's variance."""

from collections import Counter

import numpy as np

from chessinterp.arrays import Floats
from chessinterp.concepts.catalog import CODED
from chessinterp.concepts.samples import Samples

_CONCEPTS_FITTED = 8


def category_of_outputs(outputs: Floats, samples: Samples) -> str | None:
    """For free code, which has no terms to read. None if it is constant.

    The outputs are fitted greedily by a few coded concepts, and each concept's family is credited
    with the variance that it adds.
    """
    residual = outputs - outputs.mean()
    concepts = samples.concepts([concept.name for concept in CODED]).astype(np.float64)
    concepts -= concepts.mean(axis=0)
    credit: Counter[str] = Counter()
    for _ in range(_CONCEPTS_FITTED):
        lengths = np.einsum("ij,ij->j", concepts, concepts)
        gains = (residual @ concepts) ** 2 / np.where(lengths > 1e-6, lengths, np.inf)
        best = int(gains.argmax())
        if gains[best] <= 0:
            break
        credit[CODED[best].family] += gains[best]
        direction = concepts[:, best] / np.sqrt(lengths[best])
        concepts -= np.outer(direction, direction @ concepts)
    return credit.most_common(1)[0][0] if credit else None
