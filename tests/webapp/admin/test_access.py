import html
import re

import pytest

from tests.webapp.admin.test_designing import FORM
from tests.webapp.visitors import Researcher, csrf_token, rows, run
from webapp.storage.models import Admin, AuditEntry, Study


def is_signed_in(researcher):
    return "/admin/login" not in researcher.get("").url


def add_account(researcher, name):
    return re.search(r'id="new-password">([^<]+)', researcher.post("/accounts", name=name).text)[1]


def test_the_generated_password_opens_the_dashboard_and_is_stored_only_as_a_hash(server):
    assert not is_signed_in(Researcher(server, password="wrong"))
    researcher = Researcher(server, " Admin ")
    assert is_signed_in(researcher)
    assert all(server.password not in account.password_hash for account in rows(server, Admin))
    researcher.post("/logout")
    assert not is_signed_in(researcher)


def test_a_reset_from_the_command_line_ends_the_old_password_and_its_logins(server):
    old = run("admin", "add", "ada", *server.storage).stdout.strip()
    before = Researcher(server, "ada", old)
    assert is_signed_in(before)
    new = run("admin", "reset-password", "ada", *server.storage).stdout.strip()
    assert not is_signed_in(before)
    assert not is_signed_in(Researcher(server, "ada", old))
    assert is_signed_in(Researcher(server, "ada", new))


def test_wrong_passwords_pause_that_name_and_no_other(server, researcher):
    password = add_account(researcher, "forgetful")
    tries = [Researcher(server, "forgetful", "wrong").signed_in.status_code for _ in range(6)]
    assert tries == [401] * 5 + [429]
    assert Researcher(server, "forgetful", password).signed_in.status_code == 429
    assert is_signed_in(Researcher(server))


def test_an_account_acts_under_its_own_name_until_it_is_removed(server, researcher):
    password = add_account(researcher, "grace")
    grace = Researcher(server, "grace", password)
    slug = grace.new_study()
    assert {entry.actor for entry in rows(server, AuditEntry, AuditEntry.study == slug)} == {
        "grace"
    }

    assert grace.post("/accounts/password", current="wrong", new="x" * 12).status_code == 400
    assert grace.post("/accounts/password", current=password, new="short").status_code == 400
    assert grace.post("/accounts/password", current=password, new="a long enough phrase").ok
    assert is_signed_in(grace)
    assert is_signed_in(Researcher(server, "grace", "a long enough phrase"))

    researcher.post("/accounts/remove", name="grace")
    assert not is_signed_in(grace)


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/admin/log", "/admin/log"), ("//elsewhere.invalid/admin/", "/admin")],
)
def test_signing_in_leads_on_only_within_the_dashboard(server, wanted, reached):
    researcher = Researcher(server)
    form = {"csrf_token": researcher.token, "name": "admin", "password": server.password}
    answer = researcher.http.post(
        f"{server.url}/admin/login", form, params={"next": wanted}, allow_redirects=False
    )
    assert answer.headers["Location"].rstrip("/") == reached


def test_next_participant_signs_the_researcher_out(server):
    researcher = Researcher(server)
    landed = researcher.http.post(f"{server.url}/s/demo/next", {"csrf_token": researcher.token})
    assert "I agree to take part" in landed.text
    assert not is_signed_in(researcher)


@pytest.mark.parametrize("way_out", ["/admin/logout", "/s/demo/next"])
def test_signing_out_ends_that_login_on_the_server_and_no_other(server, way_out):
    leaving, staying = Researcher(server), Researcher(server)
    copied = leaving.http.cookies.copy()
    leaving.http.post(server.url + way_out, {"csrf_token": leaving.token})
    leaving.http.cookies = copied
    assert (is_signed_in(leaving), is_signed_in(staying)) == (False, True)


def sign_in_from(page, researcher, password):
    hidden = re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', page.text)
    form = [(name, html.unescape(value)) for name, value in hidden]
    return researcher.http.post(page.url, [*form, ("name", "admin"), ("password", password)])


@pytest.mark.parametrize("ending", ["signed out", "cookie gone", "signed in again"])
def test_a_form_sent_after_its_session_comes_back_with_its_text_unsent(server, ending):
    researcher = Researcher(server)
    slug = researcher.new_study("draft")
    path = f"/studies/{slug}/design"
    researcher.http.headers["Referer"] = page = researcher.get(path).url
    if ending == "signed out":
        researcher.post("/logout")
    else:
        researcher.http.cookies.clear()
    if ending == "signed in again":
        sign_in_from(researcher.get("/login"), researcher, server.password)

    answer = researcher.post(path, **FORM | {"consent": 'An hour of "work"\r\nin two lines'})
    if ending != "signed in again":
        answer = sign_in_from(answer, researcher, "wrong")
        answer = sign_in_from(answer, researcher, server.password)
    assert answer.url == page
    assert '>An hour of "work"\r\nin two lines</textarea>' in html.unescape(answer.text)
    assert rows(server, Study, Study.slug == slug)[0].design["title"] == "A short study"
    assert "An hour of" not in researcher.get(path).text


def test_a_form_with_no_page_of_its_own_leads_back_to_the_page_above_and_keeps_no_password(server):
    researcher = Researcher(server)
    researcher.token = csrf_token(researcher.post("/logout"))
    asked = researcher.post("/accounts/password", current="the old one", new="the new one")
    assert "the old one" not in asked.text and "the new one" not in asked.text
    assert sign_in_from(asked, researcher, server.password).url.endswith("/admin/accounts")

    researcher.post("/logout")
    asked = researcher.post("/studies", title="Kept title", slug="kept-slug")
    assert 'value="Kept title"' in sign_in_from(asked, researcher, server.password).text


def test_a_form_from_another_site_is_not_kept(server):
    researcher = Researcher(server)
    headers = {"Referer": f"{server.url}.invalid/admin"}
    answer = researcher.http.post(f"{server.url}/admin/studies", {"title": "x"}, headers=headers)
    assert answer.status_code == 400
