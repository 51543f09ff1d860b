"""An ordinary mixed design, built on the dashboard's form alone."""

import io

from PIL import Image
from playwright.sync_api import expect

from tests.browser.test_dashboard_forms import sign_in
from tests.webapp.visitors import rows
from webapp.storage.models import Study
from webapp.study.design import design_of

CREDIT = "https://school.example/webstudy_credit.aspx?experiment_id=1&credit_token=a&survey_code=X"


def test_groups_pages_a_scale_a_check_a_bonus_and_a_pool_need_no_study_file(
    server, researcher, new_page, expected_errors, check_accessibility
):
    slug = researcher.new_study("draft", questions=[])
    page = new_page()
    page.goto(f"{server.url}/admin/studies/{slug}/design")
    sign_in(page, server)

    def press(name, within=page):
        with page.expect_navigation():
            within.get_by_role("button", name=name, exact=True).click()

    def group(name, within=page):
        return within.get_by_role("group", name=name, exact=True)

    def field(label, within=page):
        return within.get_by_label(label, exact=True).first

    picture = io.BytesIO()
    Image.new("RGB", (300, 200), "teal").save(picture, "PNG")
    with page.expect_navigation():
        file = {"name": "Map.png", "mimeType": "image/png", "buffer": picture.getvalue()}
        page.get_by_label("WebP files").set_input_files(file)
    line = page.locator(".pictures code").inner_text()

    for number, (name, text) in enumerate([("tool", "A tool."), ("mate", f"A mate. {line}")], 1):
        press("Add a condition")
        condition = group(f"Condition {number}")
        expect(field("Name in the data", condition)).to_be_focused()
        expect(field("Name in the data", condition)).to_have_value(f"group{number}")
        field("Name in the data", condition).fill(name)
        field("Its instructions", condition).fill(text)

    press("Add a questionnaire")
    age = group("Question 1", group("Page 1"))
    field("Wording", age).fill("How old are you?")
    expect(field("Lowest", age)).to_be_hidden()
    field("Answered by", age).select_option("number")
    expect(field("Points", age)).to_be_hidden()
    field("Lowest", age).fill("18")

    press("Add a comprehension check")
    check = group("Question 1", group("Page 2"))
    field("Wording", check).fill("Who moves the units?")
    field("Options", check).fill("I do\nThe executor")
    field("Right answer", check).fill("The executors")
    field("Explanation after a wrong answer", check).fill("You only give commands.")

    press("Add a questionnaire")
    field("Shown", group("Page 3")).select_option("after_executor")
    grid = group("Question 1", group("Page 3"))
    field("Wording", grid).fill("This executor…")
    field("Answered by", grid).select_option("grid")
    field("Name in the data", grid).fill("trust")
    field("Points", grid).fill("7")
    field("New items, one a line", grid).fill("could be relied on\nlet me down\ndid as I meant")

    press("Add a scale")
    field("Name in the data", group("Scale 1")).fill("trust")
    for item in ("trust_1", "trust_2", "trust_3"):
        group("Its items").get_by_label(item).check()
    group("Reversed items").get_by_label("trust_2").check()
    field("Primary outcome").select_option("trust")  # offered as soon as it is typed
    press("Add a contrast")
    field("Conditions compared, first").select_option("mate")
    field("Conditions compared, second").select_option("tool")

    field("Who may start").select_option("sona")
    field("Return URL").fill(CREDIT)
    field("Bonus for each win").fill("0.50")
    field("At most, in all").fill("2")
    field("Currency").fill("€")
    expected_errors.append("status of 400")
    with page.expect_navigation():
        field("Currency").press("Enter")
    expect(field("Right answer", check)).to_be_focused()
    expect(page.locator("#fault")).to_be_in_viewport()
    expect(page.locator("#fault")).to_contain_text("must be one of 'I do', 'The executor'")
    check_accessibility(page)
    field("Right answer", check).fill("The executor")
    press("Save design")
    expect(page.get_by_role("status")).to_have_text("The design has been saved.")

    design = design_of(rows(server, Study, Study.slug == slug)[0])
    assert [(each.kind, each.when) for each in design.pages] == [
        ("questionnaire", "before_play"),
        ("check", "before_play"),
        ("questionnaire", "after_executor"),
    ]
    assert (design.primary_outcome, design.scales[0].reversed) == ("trust", ("trust_2",))
    assert (design.all_items["trust_3"].points, design.contrasts[0].conditions) == (
        7,
        ("mate", "tool"),
    )

    press("Preview mate")
    expect(page.get_by_text("€0.50 for each scored game that you win, up to €2.00")).to_be_visible()
    page.get_by_label("I agree to take part").check()
    press("Start the study")
    expect(page.get_by_text("A mate.")).to_be_visible()
    page.wait_for_load_state()
    assert page.get_by_role("img", name="Description").bounding_box()["width"] == 300
    page.goto(f"{server.url}/admin/studies/{slug}/recruit")
    expect(page.get_by_text(f"/s/{slug}?survey_code=%SURVEY_CODE%")).to_be_visible()
    check_accessibility(page)
