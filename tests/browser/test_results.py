"""The results and commands pages, and the download, as a researcher uses them."""

import json
import secrets
import zipfile

import frictionless
import pandas as pd
from playwright.sync_api import expect
from scipy import stats
from sqlalchemy import select, update

from tests.webapp.visitors import participants, run
from webapp.bench.population import populate
from webapp.storage.models import Command, Game, Participant, Vote
from webapp.study.catalogue import require_study


def sign_in(page, server, path=""):
    page.goto(f"{server.url}/admin{path}")
    page.get_by_label("Password").fill(server.password)
    page.get_by_role("button", name="Sign in").click()


def wait_for_findings(page):
    expect(page.locator("#findings")).to_have_attribute("data-next", "")


def shown(page, measure):
    """The first table that has this measure, as each row's value."""
    cells = page.locator(f"table:has([data-measure={measure}])").first.locator(
        f"[data-measure={measure}] > span"
    )
    return dict(
        cells.evaluate_all("all => all.map(c => [c.closest('tr').dataset.group, c.innerText])")
    )


def own_means(rows, column):
    return rows.pivot_table(column, "participant_id", "executor")


def percent(shares):
    return {str(group): f"{100 * round(share, 9):.1f}%" for group, share in shares.items()}


def decimal(means):
    return {str(group): f"{round(mean, 9):.2f}" for group, mean in means.items()}


def made_up_study(server, researcher, people):
    slug = researcher.new_study()
    with server.database.write() as session:
        populate(session, require_study(session, slug), people, commands_per_game=6)
    return slug


def test_the_dashboard_equals_the_download_of_a_new_study_that_bots_took(
    page, server, tmp_path, check_accessibility
):
    slug = f"s{secrets.token_hex(4)}"
    sign_in(page, server)
    page.locator("#new #title").fill("Three executors")
    page.locator("#new #slug").fill(slug)
    page.get_by_role("button", name="Create study").click()
    page.get_by_role("checkbox", name="joint").uncheck()
    page.get_by_label("Begin with the tutorial").uncheck()
    page.get_by_label("Scored games").fill("1")
    with page.expect_navigation():
        page.get_by_role("button", name="Save design").click()
    page.get_by_label("Freeze the saved design").check()
    with page.expect_navigation():
        page.get_by_role("button", name="Open the study").click()
    link = f"{server.url}/s/{slug}"
    bots = run("bots", link, "--participants", 6, "--game-seconds", 0.3, "--json")

    page.get_by_role("link", name="Results").click()
    expect(page.get_by_text("No volunteers to count yet")).to_be_visible()
    expect(page.locator("[data-measure]")).to_have_count(0)
    page.get_by_role("link", name="Bots (6)").click()
    expect(page.get_by_text("Simulated bots: not a human result")).to_be_visible()
    wait_for_findings(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download report").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        archive.extractall(tmp_path)

    assert frictionless.validate(tmp_path / "datapackage.json").valid
    names = ("games", "commands", "votes", "rankings", "ratings", "estimates")
    tables = {name: pd.read_csv(tmp_path / f"{name}.csv") for name in names}
    acknowledged = json.loads(bots.stdout)
    assert all(len(tables[name]) == acknowledged[name] for name in names[:4])
    _, _, votes, rankings, ratings, estimates = tables.values()
    games = tables["games"].query("game_kind == 'scored' and status == 'finished'")
    games = games.assign(won=games.outcome == "win", alone=games.autopilot_ticks / games.ticks)
    typed = votes.query("source == 'typed'")
    alone = estimates.query("measure == 'no_command_win_rate'").set_index("group").estimate
    expected = {
        "rank": decimal(rankings.groupby("executor")["rank"].mean()),
        "rank_1_share": percent((rankings["rank"] == 1).groupby(rankings.executor).mean()),
        "position_rank": decimal(rankings.groupby("position")["rank"].mean()),
        "win_rate": percent(own_means(games, "won").mean()),
        "vote_share": percent(own_means(votes, "followed").dropna().mean()),
        "typed_vote_share": percent(own_means(typed, "followed").mean()),
        "rating": decimal(own_means(ratings, "obedience").mean()),
        "autopilot_share": percent(own_means(games, "alone").mean()),
        "no_command_win_rate": percent(alone),
    }
    assert set(expected["rank"]) == set(alone.index) == {"red", "switch", "rl"}
    assert {measure: shown(page, measure) for measure in expected} == expected
    ranks = rankings.pivot(index="participant_id", columns="executor", values="rank")
    friedman = stats.friedmanchisquare(*ranks.to_numpy().T).statistic
    expect(page.locator("[data-test=rank]")).to_contain_text(f"χ²(2) = {friedman:.2f}")
    assert estimates.query("participant_kind == 'human'").estimate.isna().all()

    expect(page.locator("figure img")).to_have_count(4)
    page.wait_for_function("() => [...document.images].every((image) => image.naturalWidth > 0)")
    check_accessibility(page)

    page.get_by_role("link", name="Commands").click()
    expect(page.get_by_text("No commands yet.")).to_be_visible()
    page.get_by_role("link", name="Bots (6)").click()
    moment = page.locator(".moments a").first
    assert "not followed" in moment.get_attribute("aria-label")
    moment.click()
    expect(page.locator("canvas").first).to_be_visible()
    voted_down = votes.query("not followed").merge(tables["commands"], on=["command_id", "game_id"])
    assert page.url in {
        f"{server.url}/replay/{row.game_id}?tick={row.tick}" for row in voted_down.itertuples()
    }


def test_commands_are_searched_as_text_and_leave_the_page_with_their_participant(
    page, server, researcher, check_accessibility
):
    slug = made_up_study(server, researcher, 6)
    person = participants(server, slug)[0].id
    hostile = '<img src=x onerror="alert(1)"> 100% Dragons'
    with server.database.write() as session:
        own = select(Game.id).filter_by(participant_id=person, executor="rl")
        session.execute(update(Command).where(Command.game_id.in_(own)).values(text=hostile))
        session.execute(update(Vote).where(Vote.game_id.in_(own)).values(followed=False))

    sign_in(page, server, f"/studies/{slug}/commands")
    rows = page.locator("tbody tr")
    expect(rows.first.locator("th")).to_have_text(hostile)
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_text("Page 2 of")).to_be_visible()
    page.get_by_label("Words in the command").fill("DRAGONS %")
    page.get_by_role("button", name="Search").click()
    expect(rows).to_have_count(1)
    expect(rows.locator("td").nth(1)).to_have_text("12")
    check_accessibility(page)

    # The address names the earlier snapshot, which must not be shown again.
    with server.database.write() as session:
        session.execute(update(Participant).filter_by(id=person).values(exclusion="asked"))
    assert "onerror" not in page.reload().text()
    expect(page.get_by_text("No command matches.")).to_be_visible()


def test_one_participant_gets_values_but_no_interval_or_test(page, server, researcher):
    sign_in(page, server, f"/studies/{made_up_study(server, researcher, 1)}/results")
    expect(page.locator("[data-test=rank]")).to_contain_text("Only 1 participant has complete data")
    assert sorted(shown(page, "rank").values()) == ["1.00", "2.00"]
    expect(page.locator("[data-measure=rank]").first).to_contain_text("no interval")
    with page.expect_download() as download:
        page.get_by_role("link", name="PDF: Each executor's win rate").click()
    assert download.value.path().read_bytes().startswith(b"%PDF")


def test_an_exclusion_is_exported_by_its_category_alone(page, server, researcher):
    slug = made_up_study(server, researcher, 1)
    sign_in(page, server, f"/studies/{slug}/participants/{participants(server, slug)[0].id}")
    page.get_by_label("Category").select_option("Not eligible")
    page.get_by_label("Reason").fill("Zebedee is my cousin")
    page.get_by_role("button", name="Exclude participant").click()
    expect(page.get_by_text("Zebedee is my cousin").first).to_be_visible()

    page.get_by_role("link", name="Results").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV only").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        exported = pd.read_csv(archive.open("participants.csv"))
    assert list(exported.exclusion_reason) == ["Not eligible"]
