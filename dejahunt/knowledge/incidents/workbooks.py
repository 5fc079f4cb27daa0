"""The tables in a workbook."""

import warnings
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from zipfile import BadZipFile, ZipInfo

from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.files import MAX_FILE_MB, too_large
from dejahunt.knowledge.incidents.model import Skipped
from dejahunt.knowledge.incidents.sources import Row
from dejahunt.knowledge.incidents.tables import HEADER_WITHIN, Cells, Recognise, table_rows
from dejahunt.knowledge.limits.archives import Archive, refuse_to_unpack, unpacked_mb
from dejahunt.knowledge.limits.markup import refuse_many_elements

MAX_UNPACKED_MB = 1000
MAX_GROWTH = 200  # times its size, beyond the first SMALL_MB. Real workbooks grow some ten times.
SMALL_MB = 20
MAX_ROWS = 1 << 20  # as in Excel. openpyxl yields every empty row above one that gives a larger number.
# What openpyxl lets through from a damaged file. An XML parser's error is a SyntaxError.
_DAMAGE = (
    BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
)


class _Package(Archive):
    def read(self, name: str | ZipInfo, pwd: bytes | None = None) -> bytes:
        """openpyxl streams the sheets and their texts, and reads every other part whole, through this."""
        member = name if isinstance(name, ZipInfo) else self.getinfo(name)
        refuse_to_unpack([member], MAX_FILE_MB)
        refuse_many_elements(content := self.unpack(member))
        return content


def workbook_rows(path: Path, recognise: Recognise) -> Iterator[Row | Skipped]:
    """Every visible sheet with a header of known columns, or else the sheet that comes closest."""
    from openpyxl.reader.excel import ExcelReader

    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and menus, which are of no use here
    with path.open("rb") as file:
        try:
            reader = ExcelReader(file, read_only=True, data_only=True, keep_links=False)
            reader.archive = _Package(file)
            _refuse_bomb(reader.archive.infolist(), path.stat().st_size / (1 << 20))
            reader.read()
            sheets = {}
            for sheet in reader.wb.worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # exporters misstate them
                    sheets[sheet.title] = _sheet_cells(sheet.iter_rows(values_only=True))
            yield from _sheet_rows(sheets, recognise)
        except _DAMAGE as error:
            fix = "Save it again as .xlsx without a password, or as CSV."
            raise UserError("bad_workbook", f"it is not a workbook that can be opened. {fix}") from error


def _refuse_bomb(members: list[ZipInfo], packed_mb: float) -> None:
    refuse_to_unpack(members, MAX_UNPACKED_MB)
    if unpacked_mb(members) > max(SMALL_MB, MAX_GROWTH * packed_mb):
        raise UserError("too_large", f"it unpacks to over {MAX_GROWTH} times its size. Save it as CSV.")


def _sheet_rows(sheets: dict[str, Iterator[Cells]], recognise: Recognise) -> Iterator[Row | Skipped]:
    tops = {name: list(islice(rows, HEADER_WITHIN)) for name, rows in sheets.items()}
    known = {name: max(map(recognise, top)) for name, top in tops.items() if any(map(any, top))}
    enough = min(2, max(known.values(), default=0))
    for name in known:
        if known[name] >= enough:
            prefix = f"sheet {name}, " if len(known) > 1 else ""
            yield from table_rows(chain(tops[name], sheets[name]), recognise, prefix)
        else:
            yield Skipped(f"sheet {name}", "it has no known columns. If it lists incidents, add `--map`.")


def _sheet_cells(rows: Iterable[tuple[object, ...]]) -> Iterator[Cells]:
    for number, row in enumerate(rows, 1):
        if number > MAX_ROWS:
            raise too_large(f"has over {MAX_ROWS:,} rows in a sheet")
        # openpyxl leaves Excel's escape for a carriage return in place.
        yield ["" if cell is None else str(cell).replace("_x000D_", "").strip() for cell in row]
