"""Reading zips, which include Word files, workbooks and backups, without trusting their stated sizes."""

import zipfile
from collections.abc import Iterable
from typing import IO

from dejahunt.knowledge.errors import UserError
from dejahunt.knowledge.files import too_large


class Archive(zipfile.ZipFile):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        # zipfile unpacks bzip2 and LZMA with no bound, however little is asked for.
        if any(member.compress_type in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA) for member in self.infolist()):
            raise UserError("bad_zip", "it is packed with bzip2 or LZMA. Zip it again in the usual way.")

    def unpack(self, member: zipfile.ZipInfo) -> bytes:
        """No more than its stated size. `read` would unpack a gigabyte before noticing that this is false."""
        with self.open(member) as content:
            return content.read(member.file_size)


def unpacked_mb(members: Iterable[zipfile.ZipInfo]) -> float:
    return sum(member.file_size for member in members) / (1 << 20)


def refuse_to_unpack(members: Iterable[zipfile.ZipInfo], most_mb: int) -> None:
    if unpacked_mb(members) > most_mb:
        raise too_large(f"unpacks to over {most_mb:,} MB")
