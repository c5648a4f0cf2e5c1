"""Which reports are mirrored, and which of those the user triages."""

from collections.abc import Sequence
from typing import Any, Protocol

from msgspec import Struct

from triage_tui import times
from triage_tui.sources.bugzilla.client import Client
from triage_tui.sources.bugzilla.metadata import components_of, spelling_of

ANY_PRODUCT = ""


class Placed(Protocol):
    @property
    def product(self) -> str: ...
    @property
    def component(self) -> str: ...
    @property
    def created(self) -> int | None: ...


class Scope(Struct, frozen=True):
    """`triaged` maps products to components, where empty means all. `also` is mirrored for its masters."""

    triaged: dict[str, list[str]] = {}
    also: list[str] = []
    since: int | None = None

    def covers(self, product: str, component: str) -> bool:
        if not self.triaged or product in self.also:
            return True
        lists = [self.triaged[name] for name in (product, ANY_PRODUCT) if name in self.triaged]
        return any(not names or component.casefold() in map(str.casefold, names) for names in lists)

    def holds(self, report: Placed) -> bool:
        too_old = self.since is not None and report.created is not None and report.created < self.since
        return not too_old and self.covers(report.product, report.component)

    def search_filters(self) -> dict[str, Any]:
        """One search that finds all that the scope holds, and perhaps more."""
        filters: dict[str, Any] = {} if self.since is None else {"creation_time": times.to_iso(self.since)}
        if self.triaged and ANY_PRODUCT not in self.triaged:
            filters["product"] = sorted({*self.triaged, *self.also})
        if self.triaged and all(self.triaged.values()) and not self.also:
            filters["component"] = sorted({name for names in self.triaged.values() for name in names})
        return filters


def widened(
    client: Client,
    scope: Scope,
    products: Sequence[str],
    components: Sequence[str],
    also: Sequence[str],
    since: int | None,
) -> Scope:
    """Add to a scope, with names checked against the server. Lone components join its products."""
    if components and not products:
        products = [name for name in scope.triaged if name != ANY_PRODUCT]
    repeated = not components and all(scope.triaged.get(name) == [] for name in products)
    unchecked = [*(() if repeated else products), *(name for name in also if name not in scope.also)]
    known = components_of(client, unchecked) if unchecked else {}

    def spelled(names: Sequence[str]) -> list[str]:
        complaint = f"{client.url} shows no product"
        return [spelling_of(name, [*known, *scope.triaged, *scope.also], complaint) for name in names]

    additions = {product: list(components) for product in spelled(products)}
    if components and products:
        offered = sorted({name for product in additions for name in known[product]})
        complaint = f"{' or '.join(additions)} has no component"
        wanted = [spelling_of(name, offered, complaint) for name in components]
        additions = {product: [name for name in wanted if name in known[product]] for product in additions}
        additions = {product: names for product, names in additions.items() if names}
    elif components:
        additions = {ANY_PRODUCT: list(components)}

    triaged = dict(scope.triaged)
    for product, names in additions.items():
        triaged[product] = sorted({*triaged.get(product, ()), *names}) if names else []
    return Scope(triaged, sorted({*scope.also, *spelled(also)}), scope.since if since is None else since)
