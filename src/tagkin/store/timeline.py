"""When, where and with what the user's own latest photos were taken."""

from dataclasses import dataclass

import numpy as np

from tagkin.records import Ints
from tagkin.store.damage import decoding
from tagkin.store.store import Store

# No index has these columns, so only the end of a large library is read.
MOST_PHOTOS = 20_000
_MOST_PASSED = 200_000


@dataclass(frozen=True)
class Timeline:
    """Keyworded photos that have a time, a position or a camera, the last added first."""

    ids: Ints
    taken: np.ndarray  # NaN where unknown
    places: np.ndarray  # latitude and longitude, likewise
    owners: np.ndarray  # these three hold strings
    cameras: np.ndarray
    lenses: np.ndarray


def read_timeline(store: Store) -> Timeline:
    query = (
        "SELECT id, taken, latitude, longitude, owner, camera, lens FROM photos"
        " WHERE id >= (SELECT max(id) FROM photos) - ? AND votes AND NOT borrowed"
        " AND (taken IS NOT NULL OR latitude IS NOT NULL OR camera != '') ORDER BY id DESC LIMIT ?"
    )
    with store.reading() as reader:
        rows = reader.database.execute(query, (_MOST_PASSED, MOST_PHOTOS)).fetchall()
    with decoding("a photo's record"):
        table = np.array(rows, object).reshape(-1, 7)
        numbers = table[:, :4].astype(np.float64)
    return Timeline(numbers[:, 0].astype(np.int64), numbers[:, 1], numbers[:, 2:], *table[:, 4:].T)
