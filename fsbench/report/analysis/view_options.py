"""What the reader chose to see, in which order and under which names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from fsbench.errors import InputError
from fsbench.names import match_name, suggest
from fsbench.report.analysis.comparison import PRINTED
from fsbench.report.analysis.outside_scores import Row
from fsbench.report_options import ReportOptions
from fsbench.store.records import Cell, MethodRecord, Study


@dataclass(frozen=True)
class Choices:
    """The flags of `fsbench report`."""

    reference: str | None = None
    lead: str | None = None
    margin: float | None = None
    higher: Sequence[str] = ()  # columns of printed scores in which more is better
    lower: Sequence[str] = ()
    renames: Sequence[str] = ()  # each OLD=NEW
    options: dict[str, Any] = field(default_factory=dict)  # of ReportOptions; they override the config's


def find_name(typed: str, known: Iterable[str]) -> str | None:
    """The name of a selector from outside scores is also found without its mark."""
    known = list(known)
    return match_name(typed, known) or match_name(typed + PRINTED, known)


def no_such(typed: str, known: Iterable[str]) -> str:
    return f'These results have no "{typed}". {suggest(typed, known)}'


class Naming:
    """The selectors, datasets and models to show, in order, as mappings from stored to display names.

    An unknown name in a flag is refused. One in the config gets a remark, since the study has run by now.
    """

    def __init__(
        self, selectors: list[MethodRecord], datasets: list[str], models: list[str], choices: Choices
    ) -> None:
        self.selectors = {method.label: method.label for method in selectors}
        self.datasets, self.models = {name: name for name in datasets}, {name: name for name in models}
        self.remarks: list[str] = []
        self._grids = {method.label: method.grid_of for method in selectors if method.grid_of}
        self._choices = choices

    def apply(self, options: ReportOptions) -> None:
        renames = [*options.rename.items(), *map(self._split, self._choices.renames)]
        for old, new in renames:
            self._rename(old, new)
        only, order = (self._meant(key, getattr(options, key)) for key in ("only", "order"))
        for names in self._kinds:
            first = [name for name in order if name in names]
            kept = [name for name in names if name in only] or list(names)
            shown = {name: names[name] for name in [*first, *kept] if name in kept}
            names.clear()
            names.update(shown)
            labels = list(names.values())
            if twice := next((label for label in labels if labels.count(label) > 1), None):
                raise InputError(f'After renaming, two are called "{twice}". Give each a name of its own.')

    @property
    def _kinds(self) -> tuple[dict[str, str], ...]:
        return self.selectors, self.datasets, self.models

    @property
    def _known(self) -> list[str]:
        return [name for names in self._kinds for name in names]

    def _find(self, typed: str) -> str | None:
        """The stored name that was typed, or whose display name was typed."""
        shown = {new: old for names in reversed(self._kinds) for old, new in names.items()}
        own = next(filter(None, (find_name(typed, names) for names in self._kinds)), None)
        return own or shown.get(find_name(typed, shown) or "")

    def _split(self, text: str) -> tuple[str, str]:
        """OLD=NEW as a pair. OLD may hold equals signs, as a grid's labels do."""
        cuts = [(text[:i], text[i + 1 :]) for i, letter in enumerate(text) if letter == "="]
        if not cuts:
            raise InputError(f'Write --rename as OLD=NEW; "{text}" has no "=".')
        if cut := next((cut for cut in reversed(cuts) if self._find(cut[0])), None):
            return cut
        raise InputError(no_such(cuts[0][0], self._known))

    def _rename(self, typed: str, new: str) -> None:
        if not new.strip():
            raise InputError(f'The new name for "{typed}" is empty.')
        if (old := self._find(typed)) is None:
            self._unknown("rename", typed, self._known)
            return
        names = next(names for names in self._kinds if old in names)
        names[old] = new.strip() + PRINTED if old.endswith(PRINTED) else new.strip()

    def _meant(self, key: str, typed: Iterable[str]) -> list[str]:
        """A grid's name means all of its selectors, and a comma may separate names."""
        meant = []
        for text in typed:
            for word in [text] if self._find(text) else map(str.strip, text.split(",")):
                name, grid = self._find(word), match_name(word, set(self._grids.values()))
                members = [label for label, own in self._grids.items() if own == grid]
                if not name and not members:
                    self._unknown(key, word, self._known)
                meant += [name, *members] if name else members
        return meant

    def _unknown(self, key: str, typed: str, known: Iterable[str]) -> None:
        if key in self._choices.options:
            raise InputError(no_such(typed, known))
        self.remarks.append(f"A name in the config's `report: {key}` is ignored. {no_such(typed, known)}")

    def shown_model(self, typed: str | None, known: set[str]) -> str | None:
        """The display name of the model that the option `model` names."""
        if typed is None:
            return None
        if (model := self.models.get(self._find(typed) or "")) not in known:
            self._unknown("model", typed, sorted(known))
        return model

    def timed_by(self, typed: str | None, labels: list[str]) -> str | None:
        """The stored label that the option `time_reference` names. That selector need not be shown."""
        if typed is None:
            return None
        if (label := match_name(typed, labels) or self._find(typed)) not in labels:
            self._unknown("time_reference", typed, labels)
            return None
        return label

    def shown_k(self, typed: float | str | None, known: list[str]) -> str | None:
        """The block's k that the option `k` names. A config may give a share as a fraction."""
        if typed is None:
            return None
        text = f"{typed * 100:.10g}%" if isinstance(typed, float) and typed < 1 else str(typed)
        if (k := match_name(self.shown_size(text), known)) is None:
            self._unknown("k", f"k = {text}", [f"k = {own}" for own in known])
        return k

    def shown_size(self, k: str) -> str:
        donor = k.removeprefix("same_as:")
        return k if donor == k else f"same_as:{self.selectors.get(donor, donor)}"

    def shown_rows(self, rows: Iterable[Row]) -> list[Row]:
        """Printed rows under the names shown, in the datasets' order."""
        order = list(self.datasets)
        kept = [
            row
            for row in rows
            if row["dataset"] in self.datasets
            and row["method"] in self.selectors
            and row.get("classifier") in (None, *self.models)
        ]
        return [
            row
            | {"dataset": self.datasets[row["dataset"]], "method": self.selectors[row["method"]]}
            | {
                "classifier": self.models.get(row.get("classifier") or ""),
                "k": row.get("k") and self.shown_size(row["k"]),
            }
            for row in sorted(kept, key=lambda row: order.index(row["dataset"]))
        ]

    def shown_study(self, study: Study) -> Study:
        design = study.design
        records = {record.name: record for record in design.datasets}
        sizes = {k: self.shown_size(k) for k in {cell.k for cell in study.results}}
        results = {
            Cell(
                self.datasets[dataset], self.selectors[selector], self.models[model], sizes[k], *rest
            ): result
            for (dataset, selector, model, k, *rest), result in study.results.items()
            if dataset in self.datasets and selector in self.selectors and model in self.models
        }
        shown = replace(
            design,
            datasets=[replace(records[old], name=new) for old, new in self.datasets.items()],
            selectors=self._shown_methods(design.selectors, self.selectors),
            classifiers=self._shown_methods(design.classifiers, self.models),
            published=self.shown_rows(design.published),
        )
        return Study(shown, results)

    def _shown_methods(self, methods: list[MethodRecord], names: dict[str, str]) -> list[MethodRecord]:
        by_label = {method.label: method for method in methods}
        shown = [replace(by_label[old], label=new) for old, new in names.items() if old in by_label]
        return [replace(m, judge=self.models.get(m.judge or "", m.judge)) for m in shown]
