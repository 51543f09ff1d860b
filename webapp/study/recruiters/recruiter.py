"""What differs between recruiters. docs/recruiting.md gives the source of each preset."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from pydantic import AfterValidator, Field

from webapp.core.texts import N_
from webapp.study.fields import Line, Part
from webapp.study.text import checked_text
from webapp.web.language import _

# Who may start a study. All but the first two are recruiters.
Way = Literal["open", "invitation", "prolific", "sona", "cloudresearch", "other"]

_ID = re.compile(r"[0-9a-z_-][0-9a-z_.@=+:~-]*")
_NOT_IDS = ("none", "null", "undefined", "xxxx", "their_id")
_OWN_PARAMETERS = ("bot", "invite")


def _web_address(text: str) -> str:
    if not re.fullmatch(r"https?://[^/?#\s]+\S*", text, re.IGNORECASE) or not text.isprintable():
        raise ValueError("should be a whole address that starts with https://, with no spaces")
    urlsplit(text)  # raises ValueError for a malformed host
    return text


def _parameter(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_.-]{0,39}", name):
        raise ValueError("should be only the parameter's name, such as pid in ?pid=123")
    if name.lower() in _OWN_PARAMETERS:
        raise ValueError(f"{name!r} already means something in a study's link")
    return name


class RecruiterDetails(Part):
    """The design's `recruiter` table. Its address can grant credit, so it is never published."""

    name: Line | None = None
    id_parameter: Annotated[str, AfterValidator(_parameter)] | None = None
    return_url: Annotated[str, Field(max_length=2000), AfterValidator(_web_address)] | None = None


@dataclass(frozen=True)
class Ids:
    """What a link carried. They prove nothing."""

    person: str = ""
    study: str = ""
    session: str = ""


@dataclass(frozen=True)
class Recruiter:
    name: str
    id_name: str
    parameters: tuple[str, ...]  # of the fields of Ids, in order
    link_query: str  # for the researcher to give it, after the study's address
    return_url: str | None  # with {id} and {code} where those go
    counts_places: bool = True  # so whoever it sends has been promised one
    if_unable: str = ""  # advice for someone who cannot take part, or leaves with no code

    @property
    def notice(self) -> tuple[str, ...]:
        """The sentences that join the consent text, in Markdown. `{id}` stands for `id_name`."""
        kept = N_(
            "**Your {id}.** We keep your {id} with your records, so that you can be paid or "
            "credited and take part only once."
        )
        others = N_("We also keep the ids of this study and your submission.")
        private = N_(
            "Such ids are left out of the data that we export for publication. If you erase your "
            "records, a hash of your id stays until the study closes, so that you cannot start "
            "again. It can show the researchers that you took part, and nothing else."
        )
        return (kept, others, private) if len(self.parameters) > 1 else (kept, private)

    def ids_in(self, link: Mapping[str, str]) -> Ids:
        return Ids(*(carried(link, name) for name in self.parameters))

    def is_id(self, text: str) -> bool:
        """False for a placeholder that was never filled in, however it was mangled."""
        placeholders = (*_NOT_IDS, self.parameters[0].lower())
        return _ID.fullmatch(text.lower()) is not None and text.lower() not in placeholders

    def way_back(self, person: str, code: str, finished: bool) -> str | None:
        """An address with no place for a code can only mean that the study is complete."""
        if not self.return_url or not (code if "{code}" in self.return_url else finished):
            return None
        with_id = self.return_url.replace("{id}", quote(person, safe=""))
        return with_id.replace("{code}", quote(code, safe=""))


PROLIFIC = Recruiter(
    "Prolific",
    N_("Prolific id"),
    ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID"),
    "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}",
    "https://app.prolific.com/submissions/complete?cc={code}",
    if_unable=N_("Please return your submission on Prolific, which does not count against you."),
)


def recruiter_for(way: Way, details: RecruiterDetails) -> Recruiter:
    """A study that has no recruiter still takes in whoever comes with a Prolific id."""
    url = details.return_url
    match way:
        case "sona":
            return Recruiter(
                "SONA",
                N_("SONA survey code"),
                ("survey_code",),
                "?survey_code=%SURVEY_CODE%",
                url and _with_survey_code(url),
                if_unable=N_("To ask about your credit, contact the researcher through SONA."),
            )
        case "cloudresearch":
            parameters = ("participantId", "projectId", "assignmentId")
            return Recruiter("CloudResearch Connect", N_("Connect id"), parameters, "", url)
        case "other":
            assert details.id_parameter
            return Recruiter(
                details.name or N_("your recruiter"),
                N_("participant id"),
                (details.id_parameter,),
                f"?{details.id_parameter}=THEIR_ID",
                url,
                counts_places=False,
            )
    return PROLIFIC


def check_recruiter(way: Way, details: RecruiterDetails, completed_code: str) -> None:
    """Raises ValueError with the field at fault, if a finisher could not be paid."""
    url = details.return_url or ""
    if way == "prolific" and not completed_code:
        raise ValueError("completion_codes.completed: Prolific needs a completion code")
    if way == "sona" and not re.search(r"/webstudy_credit\.aspx\?.*credit_token=\w", url, re.I):
        raise ValueError(
            "recruiter.return_url: SONA needs its client-side completion URL, as in "
            "https://SCHOOL.sona-systems.com/webstudy_credit.aspx?experiment_id=…&credit_token=…"
        )
    if way == "cloudresearch" and not (url or completed_code):
        raise ValueError("recruiter.return_url: Connect needs its redirect URL, or else a code")
    if way == "other" and not details.id_parameter:
        raise ValueError("recruiter.id_parameter: name the link's parameter that holds the id")
    if way in ("cloudresearch", "other"):
        for placeholder in set(re.findall(r"\{[^{}]*\}", url)) - {"{id}", "{code}"}:
            raise ValueError(f"recruiter.return_url: write {{id}} or {{code}}, not {placeholder}")
        if "{code}" in url and not completed_code:
            raise ValueError("completion_codes.completed: the return URL has a place for this code")


def carried(link: Mapping[str, str], name: str) -> str:
    """`link` holds a link's parameters, by their names in lower case."""
    return checked_text(link.get(name.lower(), ""), _("The link's {name}", name=name), 100)


def id_digest(slug: str, person: str) -> str:
    """Recognises an id that comes again, and differs from study to study.

    It hides no short id from someone who tries them all, and nor would a key that the server holds.
    """
    return hashlib.sha256(f"{slug} {person.lower()}".encode()).hexdigest()


def _with_survey_code(url: str) -> str:
    """SONA shows the address with XXXX, or a survey tool's own placeholder, as the code."""
    parts = urlsplit(url)
    kept = [
        (name, value) for name, value in parse_qsl(parts.query) if name.lower() != "survey_code"
    ]
    return parts._replace(query=f"{urlencode(kept)}&survey_code={{id}}", fragment="").geturl()
