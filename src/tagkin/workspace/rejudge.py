"""Judging a library's stored keywords again, after the privacy rules have changed."""

import numpy as np

from tagkin.privacy import POLICY_VERSION, why_withheld
from tagkin.store import Transaction
from tagkin.store.keywords import KeywordCodec, blob_matrix
from tagkin.store.store import KEYWORD_EDITION, LEXICONS, REFRESHED

JUDGED_BY = "policy"  # in `meta`: the `POLICY_VERSION` of the stored reasons


def rejudge(transaction: Transaction) -> None:
    """Bring up to date which keywords are withheld, and so which photos vote."""
    keywords, database = transaction.keywords(), transaction.database
    reasons = [why_withheld(entry.keyword) for entry in keywords]
    changed = [(why, k.id) for k, why in zip(keywords, reasons, strict=True) if why != k.withheld]
    transaction.put_meta(JUDGED_BY, POLICY_VERSION)
    if not changed:
        return
    database.executemany("UPDATE terms SET withheld = ? WHERE id = ?", changed)
    transaction.delete_meta(LEXICONS, REFRESHED)
    transaction.increase(KEYWORD_EDITION, 1)
    transaction.codec = KeywordCodec(database)  # the old one remembers the old reasons
    voting = np.array([not why for why in reasons], np.float32)
    for page in transaction.pages("photos", "keywords, votes"):
        ids, links, votes = zip(*page, strict=True)
        stale = (blob_matrix(links, len(voting)) @ voting > 0) != np.array(votes, bool)
        for photo in transaction.photos_by_id(np.array(ids)[stale].tolist()).values():
            transaction.put(photo)
