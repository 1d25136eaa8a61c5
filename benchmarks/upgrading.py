"""Time and disk space for upgrading a large library from format 1.

uv run benchmarks/upgrading.py [PHOTOS]
"""

import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tagkin.database import open_database
from tagkin.store.schema import MIGRATIONS, upgrade

FILL = """
WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers LIMIT ?)
INSERT INTO photos SELECT n, CAST(printf('/synthetic/%05d/%08d.jpg', n / 1000, n) AS BLOB), '', 0,
    NULL, 1, randomblob(80), 'owner ' || (n / 1000), NULL, NULL, NULL, 0, '{"listed":["owner"]}'
FROM numbers
"""


def main(count=1_200_000):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "library.sqlite")
        with closing(open_database(file, MIGRATIONS[:1])) as database:
            database.execute(FILL, (count,))
            before, started, used = file.stat().st_size, time.perf_counter(), time.process_time()
            upgrade(database)
        seconds, used = time.perf_counter() - started, time.process_time() - used
        sizes = f"{before / 1e6:,.0f} MB to {file.stat().st_size / 1e6:,.0f} MB"
    print(f"{count:,} photos: {seconds:.1f} s, {used:.1f} s of processor time; {sizes}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
