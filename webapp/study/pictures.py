"""The pictures in a study's pages. They are kept in the database, and frozen with the design."""

import io
from pathlib import Path

from PIL import Image
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from webapp.core.files import write_whole
from webapp.core.refusal import Refusal
from webapp.storage.database import take_turn
from webapp.storage.models import Picture, Study
from webapp.study.design import Design, design_of
from webapp.study.markdown import PICTURE_FILE, picture_name, picture_paths

MAX_BYTES = 2_000_000
MAX_PICTURES = 40


def store(session: Session, study: Study, file_name: str, content: bytes) -> str:
    """Replaces any picture of the same name. Returns the name that Markdown knows it by."""
    _check_editable(session, study)
    name = picture_name(file_name)
    if not PICTURE_FILE.fullmatch(name):
        raise Refusal(
            f"{name[:60]!r} must end in .png, .jpg, .gif or .webp, after up to 80 letters, "
            "digits, spaces or hyphens"
        )
    if len(content) > MAX_BYTES:
        raise Refusal(f"{name} is larger than {MAX_BYTES // 1_000_000} MB")
    try:
        Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "GIF", "WEBP")).verify()
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise Refusal(f"{name} cannot be read as a PNG, JPEG, GIF or WebP picture") from error
    if len({name, *names(session, study)}) > MAX_PICTURES:
        raise Refusal(f"a study can hold at most {MAX_PICTURES} pictures")
    session.merge(Picture(study_id=study.id, name=name, content=content))
    return name


def remove(session: Session, study: Study, name: str) -> None:
    _check_editable(session, study)
    if name in names(session, study):
        session.execute(delete(Picture).filter_by(study_id=study.id, name=name))


def find(session: Session, study: Study, name: str) -> Picture | None:
    return session.get(Picture, (study.id, name)) if PICTURE_FILE.fullmatch(name) else None


def media_type(name: str) -> str:
    return "image/" + name.rpartition(".")[2].replace("jpg", "jpeg")


def names(session: Session, study: Study) -> list[str]:
    return sorted(session.scalars(select(Picture.name).filter_by(study_id=study.id)))


def missing(session: Session, study: Study) -> list[str]:
    """Those that the design shows and the study does not hold."""
    shown = set(map(picture_name, _paths(design_of(study))))
    return sorted(shown - set(names(session, study)))


def contents(session: Session, study: Study) -> dict[str, bytes]:
    own = select(Picture.name, Picture.content).filter_by(study_id=study.id)
    return dict(session.execute(own).all())


def copy_all(session: Session, source: Study, copy: Study) -> None:
    for name, content in contents(session, source).items():
        session.add(Picture(study_id=copy.id, name=name, content=content))


def write_files(pictures: dict[str, bytes], folder: Path) -> None:
    """Never over a different file of the researcher's."""
    for name, content in pictures.items():
        if (folder / name).exists() and (folder / name).read_bytes() != content:
            raise Refusal(f"{folder / name} is another picture. Export to a different folder")
    for name, content in pictures.items():
        write_whole(folder / name, content)


def read_files(session: Session, study: Study, folder: Path) -> None:
    """Store each picture from where the Markdown says, or else from `folder` itself."""
    sources: dict[str, Path] = {}
    for path in _paths(design_of(study)):
        name = picture_name(path)
        places = (folder / path, folder / Path(path).name, folder / name)
        if file := next((place for place in places if place.is_file()), None):
            if not sources.setdefault(name, file).samefile(file):
                raise Refusal(f"{sources[name]} and {file} need names that differ")
            with file.open("rb") as opened:
                store(session, study, name, opened.read(MAX_BYTES + 1))


def _paths(design: Design) -> list[str]:
    texts = (page.text for group in design.groups.values() for page in group.all_pages)
    return sorted({path for text in set(texts) for path in picture_paths(text)})


def _check_editable(session: Session, study: Study) -> None:
    session.flush()
    take_turn(session, study)
    if study.opened_at:
        raise Refusal(f"{study.slug} has been opened, so its pictures are frozen. Change a copy.")
