"""Every route and socket event has a stated rule, and the real server keeps it."""

import contextlib
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.webapp.admin.test_designing import FORM
from tests.webapp.play.test_bad_input import WELL_FORMED as SOCKET_EVENTS
from tests.webapp.visitors import ANSWERS, Visitor, csrf_token, rows
from webapp.app import create_app
from webapp.core.settings import Settings
from webapp.play.client import GameClient, PlayError, new_session
from webapp.storage.models import Command, Game, Study
from webapp.study.design import Design

ANYONE = "acts only on the caller's own records"
OWNER = "only the browser that owns the game"
NOBODY = "for free games only, so not even the owner of a study's game"
TOKEN = "only with the monitoring token"
ADMIN = "only a signed-in researcher"

# By endpoint, or else by blueprint.
RULES = {
    **dict.fromkeys(["static", "healthz", "login", "study"], ANYONE),
    **dict.fromkeys(["play.home", "play.start", "play.start_tutorial"], ANYONE),
    **dict.fromkeys(["play.start_demonstration", "play.erase"], ANYONE),
    "play.game": NOBODY,
    "replay": OWNER,
    "metrics": TOKEN,
    **dict.fromkeys(["preview", "studies", "designing", "rehearsing", "recruit", "watch"], ADMIN),
    **dict.fromkeys(["participants", "team", "results", "commands", "downloads"], ADMIN),
}


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """In this process, behind a proxy, to read its routes and to move its clock."""
    folder = tmp_path_factory.mktemp("app")
    app = create_app(Settings(data=folder, public_url="https://study.example.org"))
    with app.extensions["database"].write() as session:
        design = Design(title="t").model_dump(mode="json")
        session.add(Study(slug="s", status="open", design=design))
    yield app
    app.extensions["play"].stop()
    app.extensions["database"].close()


def test_every_route_keeps_its_rule_for_a_stranger_the_participant_and_another(
    app, server, researcher
):
    slug = researcher.new_study()
    owner, other = (Visitor(server, slug).go_to("rating") for _ in range(2))
    before = owner.record
    (game,) = rows(server, Game, Game.participant_id == before.id)
    values = {"slug": slug, "participant_id": before.id, "game_id": game.id, "elsewhere": "x"}
    values |= {"filename": "css/base.css", "decision": "exclude", "contents": "data", "newest": 1}
    values |= {"name": "rank_shares", "suffix": "svg", "action": "rating", "kind": "human"}
    stolen = {"client_id": owner.page.forms["rating"].fields["client_id"], "obedience": 1}

    for route in app.url_map.iter_rules():
        rule = RULES.get(route.endpoint) or RULES[route.endpoint.partition(".")[0]]
        url = server.url + route.build({name: values[name] for name in route.arguments})[1]
        method = "POST" if "POST" in route.methods else "GET"
        for who in (None, owner, other):
            http = new_session()
            http.cookies.update(who.http.cookies if who else {})
            token = csrf_token(http.get(f"{server.url}/admin/login"))
            form = {"csrf_token": token, "name": "nobody"} | ({} if who is owner else stolen)
            answer = http.request(method, url, data=form, allow_redirects=False)

            assert "default-src 'self'" in answer.headers["Content-Security-Policy"]
            if rule == ADMIN:
                assert answer.headers["Location"].startswith("/admin/login?"), url
            elif rule == TOKEN:
                assert answer.status_code == 403, url
            elif rule == ANYONE:
                assert answer.status_code < 500, url
            else:
                assert answer.status_code == (200 if (rule, who) == (OWNER, owner) else 404), url
        if method == "POST":
            assert researcher.http.post(url).status_code == 400, f"{url} needs no form token"

    after = owner.record
    assert (after.turn, after.exclusion) == (before.turn, None)
    assert owner.submit("rating", **stolen).step == "game"  # in its owner's hands, the form works


def test_every_socket_event_is_refused_to_all_but_the_games_owner(app, server, researcher):
    handled = set(app.extensions["socketio"].server.handlers["/"])
    assert handled == {"join", "disconnect", "*", *SOCKET_EVENTS}

    slug = researcher.new_study()
    owner, other = (Visitor(server, slug).go_to("game") for _ in range(2))
    with owner.connect() as game:
        game.command("mine")
        for http in (new_session(), other.http):
            with contextlib.closing(GameClient(server.url, http, game.game_id)) as outsider:
                for event, message in {"join": {"game": game.game_id}, **SOCKET_EVENTS}.items():
                    with pytest.raises(PlayError) as refusal:
                        outsider.request(event, message, lambda: False)
                    assert refusal.value.code in ("not_yours", "not_joined")
                assert (outsider.state, outsider.entries) == ({}, [])
        assert game.command("still mine")["number"] == 2
        game.resign()
    assert len(rows(server, Command, Command.game_id == game.game_id)) == 2


def test_behind_tls_cookies_are_secure_and_a_form_still_works_after_three_hours(app, monkeypatch):
    browser, site = app.test_client(), "https://study.example.org"
    page = browser.get("/s/s", base_url=site)
    cookies = page.headers.getlist("Set-Cookie")
    assert len(cookies) == 2
    assert all("Secure" in c and "HttpOnly" in c and "SameSite=Lax" in c for c in cookies)

    later = time.time() + 3 * 3600 + 60
    monkeypatch.setattr(time, "time", lambda: later)
    form = {"csrf_token": csrf_token(page), "agree": "yes"}

    def send(origin):
        return browser.post("/s/s/consent", data=form, base_url=site, headers={"Referer": origin})

    assert send("https://elsewhere.invalid/").status_code == 400
    assert send(f"{site}/s/s").status_code == 303
    assert "data-game-id" in browser.get("/s/s", base_url=site).text


@pytest.fixture(scope="module")
def forms(server, researcher):
    """Real forms, each as (session, address, fields that would be refused or change little)."""
    slug, draft = researcher.new_study(), researcher.new_study("draft")
    found = []
    for step, name, fields in [
        ("rating", "rating", {"obedience": "", "note": ""}),
        ("ranking", "ranking", {"order": ""}),
        ("ranking", "again", {"label": ""}),
        ("questions", "answers", dict.fromkeys([*ANSWERS, "answer.comments"], "")),
    ]:
        visitor = Visitor(server, slug).go_to(step)
        form = visitor.page.forms[name]
        found.append((visitor.http, form.action, form.fields | fields))
    question = ["id", "text", "kind", "options", "low", "high", "required", "expected"]
    design = FORM | {"checkpoints": "", "questions": "", "questions.1": ""}
    design |= {f"questions.1.{name}": "scale" for name in question}
    for path, fields in [
        (f"/s/{slug}/withdraw", {"code": ""}),
        ("/admin/studies", {"title": "", "slug": "", "source": ""}),
        (f"/admin/studies/{draft}/design", design),
        (f"/admin/studies/{draft}/status", {"status": ""}),
        (f"/admin/studies/{draft}/invitations", {"count": ""}),
        (f"/admin/studies/{slug}/participants/{visitor.record.id}/exclude", {"reason": ""}),
    ]:
        found.append(
            (researcher.http, server.url + path, fields | {"csrf_token": researcher.token})
        )
    return found


ODD = st.text(max_size=12) | st.sampled_from(
    ["\0", "a = \0", "a = .", "9" * 5000, "-1", "nan", "{{ 1 / 0 }}", "a = " + "x" * 900]
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(data=st.data())
def test_any_text_in_any_form_field_is_taken_or_refused_but_never_a_server_error(forms, data):
    http, url, fields = forms[data.draw(st.integers(0, len(forms) - 1))]
    name = data.draw(st.sampled_from(sorted(fields.keys() - {"csrf_token"})))
    answer = http.post(url, fields | {name: data.draw(ODD)}, allow_redirects=False)
    assert answer.status_code in (303, 400, 404)


def test_a_huge_form_is_refused_unread(server):
    visitor = Visitor(server, "demo").open("/withdraw").submit("withdraw", code="x" * 300_000)
    assert visitor.status == 413
    assert 'href="/s/demo">Back to the study' in visitor.text


def test_half_an_emoji_in_a_form_is_refused_and_the_step_is_kept(server, researcher):
    visitor = Visitor(server, researcher.new_study()).go_to("rating")
    visitor.submit("rating", obedience="3", note="\ud83d".encode(errors="surrogatepass"))
    assert (visitor.status, "half an emoji" in visitor.text) == (400, True)
    assert visitor.open().step == "rating"


def test_past_an_addresss_sign_ups_newcomers_are_refused_and_starters_go_on(start_server):
    server = start_server("--signups-per-hour", "2")
    first, _, third = (Visitor(server, "demo").take_step() for _ in range(3))
    assert (third.status, "its 2 sign-ups for this hour" in third.text) == (429, True)
    assert first.play().step == "game"
