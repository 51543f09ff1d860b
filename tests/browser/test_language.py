"""A Spanish study in a browser. A text that nobody marked would show in English."""

import re

from playwright.sync_api import expect

from tests.webapp.visitors import rows
from webapp.games.minirts.tutorial import LESSONS
from webapp.storage.models import Command

# Hidden parts and labels count too. The names of units have none of these words.
ENGLISH = re.compile(r"\b(the|you|your|is|are|this|of|with|for|not|game|command|executor)\b", re.I)
ALL_TEXTS = """() => {
  const templates = [...document.querySelectorAll("template")];
  const parts = [document.body, ...templates.map((each) => each.content)];
  const elements = parts.flatMap((part) => [...part.querySelectorAll(":not(script, noscript)")]);
  return elements.flatMap((element) => [
    ...[...element.childNodes].filter((node) => node.nodeType === 3).map((node) => node.data),
    ...["aria-label", "title", "placeholder", "alt"].map((key) => element.getAttribute(key) ?? ""),
  ]);
}"""
PASTE = """(box) => {
  box.value = "build a barrack";
  box.dispatchEvent(new InputEvent("input", { inputType: "insertFromPaste", bubbles: true }));
}"""


def test_nothing_but_commands_and_names_is_in_english(server, researcher, page):
    slug = researcher.new_study(
        title="Un estudio",
        language="es",
        tutorial=True,
        pace="step",  # so that no game ends by itself
        scored_games=0,
        demonstration_games=1,
        examples=["attack"],
        texts=[{"original": "Defeat", "instead": "¡Otra vez será!"}],
    )
    seen = set()

    def look(at):
        expect(at).to_be_visible()
        seen.update(page.evaluate(ALL_TEXTS))

    def part(name):
        return page.locator(f'[data-part="{name}"]')

    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    def leave_game():
        part("resign").click()
        page.locator("dialog .danger").click()
        look(part("result"))
        headline = page.locator("#result-headline").inner_text()
        part("continue").click()
        return headline

    page.goto(f"{server.url}/s/{slug}")
    look(page.get_by_text("Escribirás tus comandos en inglés"))
    page.get_by_role("checkbox").check()
    press("Empezar el estudio")

    look(page.get_by_text("Diriges al bando azul").first)
    part("lesson-command").click()
    look(part("orders").get_by_text(re.compile("extraen? oro")).first)
    assert leave_game() == "Tutorial terminado"

    for letter in "AB":
        expect(page.get_by_role("heading", level=1)).to_contain_text(f"Ejecutor {letter}")
        expect(part("resign")).to_be_enabled()
        game_id = page.locator(".play").get_attribute("data-game-id")
        page.locator("#command").evaluate(PASTE)
        page.locator("#command").press("Enter")
        look(page.locator(".play-entry[data-state=current]"))
        assert rows(server, Command, Command.game_id == game_id)[0].source == "pasted"
        assert leave_game() == "¡Otra vez será!"
        look(page.get_by_text("Me ignoró").last)
        page.get_by_role("radio").first.check()
        press("Continuar")

    look(page.get_by_text("¿Quién te hizo más caso?"))
    press("Confirmar esta clasificación")
    expect(part("resign")).to_be_enabled()
    look(part("order-panel"))
    leave_game()
    look(page.get_by_text("Ya casi está"))
    page.goto(f"{server.url}/replay/{game_id}")
    look(page.locator(".play-entry").first)

    commands = [each.command for each in LESSONS]
    commands += [each.text for each in rows(server, Command, Command.source == "scripted")]
    any_command = re.compile("|".join(map(re.escape, sorted(commands, key=len, reverse=True))))
    assert [text for text in seen if ENGLISH.search(any_command.sub("", text))] == []
