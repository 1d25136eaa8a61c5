"""Results that are computed once for a state of the library, or once for a photo."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, cast


class HasCache(Protocol):
    @property
    def cache(self) -> dict[Hashable, Any]: ...


Owner = TypeVar("Owner", bound=HasCache)
P = ParamSpec("P")
T = TypeVar("T")


def cached(compute: Callable[Concatenate[Owner, P], T]) -> Callable[Concatenate[Owner, P], T]:
    """Like `functools.cache`, but the results live and die with the first argument.

    A `Collection` keeps them until the library changes. A `RankingContext` hands them on to the
    photo's next round, so they must not depend on feedback.
    """

    @wraps(compute, updated=())
    def look_up(owner: Owner, /, *args: P.args, **named: P.kwargs) -> T:
        key = (compute, args, *named.items())
        if key not in owner.cache:
            owner.cache[key] = compute(owner, *args, **named)
        return cast(T, owner.cache[key])

    return look_up
