"""What the page's Metric switch needs beyond a report's files, which hold some tables for one metric only."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.standing import Standing, standing_of
from fsbench.report.figures.chart import Chart
from fsbench.report.figures.curves import score_charts
from fsbench.report.html.page import Remark
from fsbench.report.tables.best_k import best_k_table
from fsbench.report.tables.significance import pairwise_table, within_table
from fsbench.report.tables.standing import standing_table
from fsbench.report.tables.summary import summary_table
from fsbench.report.tables.table import Section, Table
from fsbench.report.text.phrases import joined

_SHORT_TABLES: dict[str, Callable[[Standing], Table]] = {
    "standing": standing_table,
    "summary": lambda standing: summary_table(standing.comparison),
    "best_k": lambda standing: best_k_table(standing.comparison),
}
_LONG_TABLES: dict[str, Callable[[Standing], Table]] = {
    "pairwise": lambda standing: pairwise_table(standing.comparison),
    "within": lambda standing: within_table(standing.comparison),
}
_MOST_ROWS = 20_000  # of the long tables, over all metrics; more would make a report slow to write


def switched_metrics(comparison: Comparison, block: Block) -> list[str]:
    """The metrics that the page's switch offers. Costs have a part of the page to themselves."""
    own = [name for name, measure in block.measures.items() if measure.is_score or not comparison.design]
    return list(dict.fromkeys([block.lead, *own]))


class MetricViews:
    """The study as it would be reported with each metric leading."""

    def __init__(self, standing: Standing) -> None:
        self._comparison = comparison = standing.comparison
        self._offered: dict[str, list[Block]] = {}
        for block in comparison.blocks:
            for metric in switched_metrics(comparison, block):
                self._offered.setdefault(metric, []).append(block)
        self.standings = {
            metric: standing if self._leads(metric) else standing_of(comparison.led_by(metric))
            for metric in self._offered
        }
        count = len(comparison.selectors)
        rows = (count * (count / 2 + len(b.datasets)) for blocks in self._offered.values() for b in blocks)
        self._has_room = sum(rows) <= _MOST_ROWS

    def _leads(self, metric: str) -> bool:
        return all(block.lead == metric for block in self._offered[metric])

    def scope(self, metric: str) -> dict[str, str]:
        return self._comparison.scope(self._offered[metric], metric)

    def tables(self, tables: dict[str, Table]) -> dict[str, Table]:
        """The report's tables, of which those of the leading metric now have a section for each metric."""
        leads = joined(dict.fromkeys(b.measures[b.lead].title for b in self._comparison.blocks))
        remark = f" The files are ranked by {leads}." if len(self._offered) > 1 else ""
        return tables | {
            name: replace(table, sections=list(self._sections(table)), note=table.note + remark)
            for name, table in tables.items()
            if name in _SHORT_TABLES | _LONG_TABLES
        }

    def _sections(self, table: Table) -> Iterator[Section]:
        for metric, standing in self.standings.items():
            if self._leads(metric):
                sections = table.sections
            elif self._has_room or table.name in _SHORT_TABLES:
                sections = (_SHORT_TABLES | _LONG_TABLES)[table.name](standing).sections
            else:
                continue
            offered = self.scope(metric)["block"].split()
            for section in sections:
                if blocks := [number for number in section.scope["block"].split() if number in offered]:
                    yield replace(section, scope={"block": " ".join(blocks), "metric": metric})

    def remarks(self) -> list[Remark]:
        text = (
            "In a study this large, the page has the pairwise tests and the tests within each dataset for "
            "the main metric alone. `fsbench report --metric {}` writes them for this metric."
        )
        lacking = [] if self._has_room else [metric for metric in self._offered if not self._leads(metric)]
        return [Remark(text.format(metric), self.scope(metric)) for metric in lacking]

    def charts(self, charts: dict[Block, dict[str, Chart]]) -> dict[str, list[Chart]]:
        """By their kind: the report's charts, and those of scores again for each other metric."""
        found = [pair for own in charts.values() for pair in own.items()]
        for metric, standing in self.standings.items():
            for before, block in zip(self._comparison.blocks, standing.comparison.blocks, strict=True):
                if block.lead != before.lead and before in self._offered[metric]:
                    own = score_charts(standing.comparison, block).items()
                    found += [(kind, replace(chart, name=f"{chart.name}-{metric}")) for kind, chart in own]
        return {kind: [chart for own, chart in found if own == kind] for kind, _ in dict(found).items()}
