"""Brings the atlas up to date. Each file has a key, a digest of all that it is made from."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from chessinterp.atlas import registry
from chessinterp.atlas.downloads import download_files, encode_view
from chessinterp.atlas.records import READS, Record, game_counts, load_records
from chessinterp.atlas.rendering import code_fingerprint, render, static_files
from chessinterp.atlas.site import PRIVATE, Site
from chessinterp.atlas.units import wiring
from chessinterp.atlas.units.details import load_details
from chessinterp.atlas.units.evidence import evidence_file, read_evidence, write_evidence
from chessinterp.atlas.units.page import UnitPage, page_file, write_pages
from chessinterp.atlas.units.weights import weights_file, weights_script
from chessinterp.nnue.net import read_net
from chessinterp.nnue.units import SMALL_NET_UNITS, by_population
from chessinterp.store.benches import plan_bench
from chessinterp.store.lineage import Ledger, digest
from chessinterp.store.nets import net_path
from chessinterp.store.revisions import revision
from chessinterp.store.warehouse import Warehouse

PAGES_PER_TASK = 96  # fewer are quicker to write than a worker is to start
_UNIT_KEYS = f"{PRIVATE}/units.json"

# Given a title, a function and its tasks, does them all, perhaps in other processes.
Spread = Callable[[str, Callable[[Any], None], Sequence[Any]], Iterable[Any]]


def in_this_process(title: str, work: Callable[[Any], None], tasks: Sequence[Any]) -> Iterable[Any]:
    return map(work, tasks)


def build_atlas(warehouse: Warehouse, spread: Spread = in_this_process) -> list[str]:
    """Returns the pages that were built, by their path in the atlas."""
    site = Site(warehouse.atlas)
    with site.locked():
        build = _Build(warehouse, site, warehouse.ledger(), spread)
        for name, content in static_files().items():
            site.write(name, content)
        build.weights()
        build.downloads()
        return [*build.unit_pages(), *build.other_pages()]


@dataclass(frozen=True)
class _Build:
    warehouse: Warehouse
    site: Site
    # Read before any view: if a run commits meanwhile, keys are older than pages, never newer.
    ledger: Ledger
    spread: Spread

    def key(self, *views: str) -> str:
        return digest([code_fingerprint(), revision(self.warehouse, views, self.ledger)])

    @property
    def menu(self) -> list[tuple[str, str]]:
        return [(page.name, page.title) for page in registry.pages() if page.order is not None]

    def weights(self) -> None:
        path = net_path(self.warehouse, self.ledger)
        factors = {weights_file(u.name): u for u in SMALL_NET_UNITS if u.kind == "factor"}
        with self.site.updating(dict.fromkeys(factors, self.key() + path.name)) as outdated:
            if outdated:
                net = read_net(path)
                for name in outdated:
                    self.site.write(name, weights_script(net, factors[name]))

    def downloads(self) -> None:
        for view in registry.downloads():
            with self.site.updating(
                dict.fromkeys(download_files(view), self.key(view))
            ) as outdated:
                if outdated:
                    for name, content in encode_view(self.warehouse, view).items():
                        self.site.write(name, content)

    def other_pages(self) -> list[str]:
        pages = {f"{page.name}.html": page for page in registry.pages()}
        keys = {name: self.key("games", *p.reads, *p.downloads) for name, p in pages.items()}
        with self.site.updating(keys) as outdated:
            shared = {"menu": self.menu, "corpus": outdated and game_counts(self.warehouse)}
            for name in outdated:
                page = pages[name]
                frame = {"title": page.title, "root": "", "downloads": page.downloads}
                variables = {**frame, **shared, **page.content(self.warehouse)}
                self.site.write(name, render(name, **variables))
        return outdated

    def unit_pages(self) -> list[str]:
        """Their keys take a second or two to work out, and so are kept like any other file."""
        common = "units", "probes", "concept_catalog"
        with self.site.updating({_UNIT_KEYS: self.key(*READS, *common)}) as outdated:
            if outdated:
                key, pages = self.key(*common), self.outlines
                keys = {name: digest([key, _changeable(page)]) for name, page in pages.items()}
                self.site.write(_UNIT_KEYS, json.dumps(keys).encode())
        with self.site.updating(json.loads(self.site.read(_UNIT_KEYS))) as outdated:
            if outdated:
                self.write_unit_pages([self.outlines[name] for name in outdated])
        return outdated

    @cached_property
    def outlines(self) -> dict[str, UnitPage]:
        """Every unit's page by its path, as yet without its details."""
        records = load_records(self.warehouse)
        populations = self.evidence()
        evidence = {name: own for each in populations for name, own in each["units"].items()}
        links = [wiring.Link(*link) for each in populations for link in each["links"]]
        links += wiring.factor_links(SMALL_NET_UNITS)
        inputs, outputs = wiring.strongest(links, records.dead)
        leading = {unit.name: _at_a_glance(records.leading(unit.name)) for unit in SMALL_NET_UNITS}
        return {
            page_file(unit): UnitPage(
                unit,
                records.of_unit(unit.name),
                [(link, leading[link.source]) for link in inputs[unit.name]],
                [(link, leading[link.target]) for link in outputs[unit.name]],
                evidence.get(unit.name, {}),
                details={},
            )
            for unit in SMALL_NET_UNITS
        }

    def evidence(self) -> list[dict[str, Any]]:
        """Of each population; none until the net has been run over the current positions."""
        if not (self.ledger.get("units") and self.ledger.get("concept_tables")):
            return []
        files = {evidence_file(name): name for name in by_population(SMALL_NET_UNITS)}
        with self.site.updating(dict.fromkeys(files, self.key("units"))) as outdated:
            if outdated:
                # Pools depend on neither the seed nor the engine.
                plan = replace(plan_bench(self.warehouse, None, seed=0), uses_engine=False)
                work = partial(write_evidence, self.site, plan)
                list(self.spread("Choosing boards", work, [files[name] for name in outdated]))
        return [read_evidence(self.site, population) for population in files.values()]

    def write_unit_pages(self, outlines: list[UnitPage]) -> None:
        details = load_details(self.warehouse, [page.unit.name for page in outlines])
        pages = [replace(page, details=details[page.unit.name]) for page in outlines]
        shared = {"menu": self.menu, "corpus": game_counts(self.warehouse)}
        work = partial(write_pages, self.site, shared)
        tasks = [pages[at : at + PAGES_PER_TASK] for at in range(0, len(pages), PAGES_PER_TASK)]
        list(self.spread("Writing the atlas", work, tasks))


def _at_a_glance(record: Record) -> Record:
    """No more than a neighbour's page shows, so that it is built again only if that changes."""
    row = {name: record.row.get(name) for name in ("description", "audit")}
    return replace(record, row=row, batches=())


def _changeable(page: UnitPage) -> list[Any]:
    """All on the page that can change while the positions, the net and the baselines do not."""
    neighbours = [record for _, record in page.inputs + page.outputs]
    return [vars(record) for record in page.records + neighbours]
