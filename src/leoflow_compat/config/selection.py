"""The words that select cells."""

from collections.abc import Sequence

from leoflow_compat.config.cell import Cell, every_cell
from leoflow_compat.config.document import suggest
from leoflow_compat.config.lanes import LANES, LOCKED
from leoflow_compat.config.matrix import Matrix
from leoflow_compat.config.project import Project
from leoflow_compat.errors import CompatError


def select(project: Project, words: Sequence[str]) -> list[Cell]:
    """The cells that these words mean.

    Providers and tiers choose rows, minors choose columns, and lanes choose lanes. With no row,
    a minor or the sweep means every row and anything else the first tier. Named cells are added.
    """
    matrix = project.matrix
    cells = {cell.name: cell for cell in every_cell(project)}
    providers = dict.fromkeys(cell.provider for cell in cells.values())
    parts = {part.name: part for cell in cells.values() for part in cell.parts(matrix)}
    by_name = cells | parts
    groups = dict.fromkeys([*matrix.tiers, "all", *matrix.minors, *LANES, *providers])
    for word in words:
        if word not in by_name and word not in groups:
            raise CompatError(
                f'No cell, provider, tier, minor or lane is named "{word}". '
                + suggest(word, [*groups, *cells])
            )
    named = [by_name[word] for word in words if word in by_name]
    wanted = {word for word in words if word not in by_name}
    if named and not wanted:
        return list({cell.name: cell for cell in named}.values())
    chosen = _cross(matrix, list(cells.values()), wanted)
    if not chosen:
        raise CompatError(f"No cell matches: {' '.join(words) or 'the first tier'}.")
    if lost := (wanted & set(providers)) - {cell.provider for cell in chosen}:
        raise CompatError(f"No cell of {', '.join(sorted(lost))} matches: {' '.join(words)}.")
    return list({cell.name: cell for cell in [*named, *chosen]}.values())


def select_one(project: Project, word: str) -> Cell:
    cells = select(project, [word])
    if cells[0].name != word:
        raise CompatError(f'"{word}" is not one cell. Name one, such as {cells[0].name}.')
    return cells[0]


def _cross(matrix: Matrix, cells: list[Cell], words: set[str]) -> list[Cell]:
    minors = words & set(matrix.minors)
    lanes = words & set(LANES)
    rows = words - minors - lanes

    def is_in_rows(cell: Cell) -> bool:
        if rows:
            return bool(rows & {"all", cell.provider, cell.tier(matrix)})
        is_column = bool(minors) or not cell.lane.runs_smoke_tests
        return is_column or cell.tier(matrix) == next(iter(matrix.tiers))

    return [
        cell
        for cell in cells
        if cell.lane.name in (lanes or {LOCKED.name})
        and (not minors or cell.minor in minors)
        and is_in_rows(cell)
    ]
