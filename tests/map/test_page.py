"""Every interaction of the page, in Chromium."""

import re
from collections import Counter
from dataclasses import replace
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from triagemap import Issue, Model
from triagemap_bot.map_page.masking import Mask
from triagemap_bot.map_page.page import render_page

pytestmark = pytest.mark.slow
EXPORT = "Batch export cuts off wide tables on A4 paper"
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def model(example_model):
    return Model.load(example_model)


@pytest.fixture(scope="module")
def address(written, example_model):
    return written(example_model).as_uri()


@pytest.fixture(scope="module")
def unit(model):
    """The unit of the issue about wide tables."""
    return int(model.index.columns.units[1])


def cell(page, unit, tab="grid"):
    return page.locator(f'#{tab} .unit[data-unit="{unit}"]')


def marked(page, mark, tab="grid"):
    return page.locator(f"#{tab} .{mark}").evaluate_all("paths => paths.map(path => +path.dataset.unit)")


def fills(page):
    return page.locator("#grid .unit").evaluate_all("paths => paths.map(path => getComputedStyle(path).fill)")


def search(page, query):
    page.fill("#query", query)
    page.press("#query", "Enter")


def scrolls_sideways(page):
    boxes = "[document.documentElement, document.getElementById('panel')]"
    return page.evaluate(f"{boxes}.some(box => box.scrollWidth > box.clientWidth)")


def test_it_reads_without_a_click(visit, address, model):
    page, areas = visit(address), model.index.snapshot.areas
    expect(page.locator("#grid .unit")).to_have_count(len(areas.weights))
    first_lines = page.locator("#grid .name text:first-of-type").all_text_contents()
    assert sorted(first_lines) == sorted(name.split(", ")[0] for name in areas.area_names)
    expect(page.locator("#summary")).to_contain_text(f"{len(model)} issues")
    expect(page.locator(".risks")).to_contain_text("example-dev-4 made")
    page.uncheck("#names")
    expect(page.locator("#grid .name")).to_have_count(0)


def test_viridis_magma_and_the_hits_overlay(visit, address, model):
    page = visit(address)
    page.select_option("#colour", label="U-matrix")
    assert {"rgb(68, 1, 84)", "rgb(253, 231, 37)"} <= set(fills(page))
    page.select_option("#colour", label="Quantization error")
    assert {"rgb(0, 0, 4)", "rgb(252, 253, 191)"} <= set(fills(page))
    expect(page.locator("#grid .hit")).to_have_count(len(set(model.index.columns.units.tolist())))
    page.uncheck("#hits")
    expect(page.locator("#grid .hit")).to_have_count(0)


def test_each_colouring_says_its_value_on_hover(visit, address, model, history, unit):
    page, seen = visit(address), set()
    here = [issue for issue, its in zip(history, model.index.columns.units, strict=True) if its == unit]
    still_open = sum(issue.state == "open" for issue in here)
    for colouring, words in {
        "Areas": rf"{len(here)} issues in unit {unit}Distance to neighbours: 0\.\d+",
        "Open backlog": f"Open backlog: {still_open} open" if still_open else rf"unit {unit}Distance",
        "Recent growth": r"Recent growth: \d\.\d",
        "Time to fix": r"Time to fix: \d+ (days|hours)",
        "Leading label": "Leading label: area/export",
        "Knowledge at risk": "One person carries it",
    }.items():
        page.select_option("#colour", label=colouring)
        page.mouse.move(0, 0)
        cell(page, unit).hover()
        expect(page.locator("#tooltip")).to_contain_text(re.compile(words))
        seen.add(tuple(fills(page)))
    assert len(seen) == 6


def test_a_click_lists_issues_and_fixers_and_a_row_opens_its_detail(visit, address, model, history, unit):
    page = visit(address)
    here = [issue for issue, its in zip(history, model.index.columns.units, strict=True) if its == unit]
    cell(page, unit).click()
    assert page.url.endswith(f"#unit={unit}")
    assert Counter(page.locator(".issues .title").all_text_contents()) == Counter(issue.title for issue in here)
    expect(page.locator(".fixers .title").first).to_have_text("example-dev-4")
    page.locator(".issues a", has_text="#2 ·").click()
    expect(page.locator("#panel h2")).to_have_text(EXPORT)
    expect(page.locator("#panel blockquote")).to_have_text(history[1].body)
    page.go_back()
    expect(page.locator(".issues li")).to_have_count(len(here))
    page.get_by_text("the whole area has").click()
    expect(page.locator(".issues li")).to_have_count(30)
    page.locator(".issues + .more").click()
    assert page.locator(".issues li").count() > 30


def test_a_query_marks_ten_units_fading_by_rank(visit, address, model, unit):
    page, areas = visit(address), model.index.snapshot.areas
    search(page, "exporting tables, searching or syncing")
    opacities = page.locator("#grid .rank").evaluate_all("paths => paths.map(path => +path.getAttribute('opacity'))")
    assert len(set(opacities)) == 10 and opacities == sorted(opacities, reverse=True)
    search(page, "wide tables")
    assert areas.area_of_unit[marked(page, "rank")[0]] == areas.area_of_unit[unit]
    expect(page.locator(".issues .title").first).to_contain_text("wide tables")
    expect(page.locator("#panel")).to_contain_text("searches by words")
    search(page, "xylophone")
    expect(page.locator("#panel")).to_contain_text("Nothing matches")
    page.get_by_text("Clear the search").click()
    expect(page.locator("#query")).to_have_value("")


def test_a_person_shows_where_they_fixed(visit, address, model, history):
    page = visit(address)
    page.select_option("#person", "example-dev-4")
    units = zip(history, model.index.columns.units.tolist(), strict=True)
    assert set(marked(page, "fixes")) == {unit for issue, unit in units if "example-dev-4" in issue.fixers}
    expect(page.locator(".areas .title").first).to_contain_text("export")


def test_the_graph_and_the_hexagons_are_linked_both_ways(visit, address, unit):
    page = visit(f"{address}#unit={unit}")
    page.get_by_role("tab", name="Graph").click()
    expect(page.locator("#grid")).to_be_hidden()
    assert page.locator("#graph .edge").count() > page.locator("#graph .unit").count()
    assert marked(page, "chosen", "graph") == [unit]
    cell(page, 24, "graph").click()
    page.get_by_role("tab", name="Hexagons").click()
    assert marked(page, "chosen") == [24]


def test_a_range_is_typed_dragged_or_played_and_the_address_keeps_the_view(visit, address, history):
    page = visit(address)
    page.fill("#from", "2025-03-01")
    page.fill("#to", "2025-03-31")
    page.select_option("#colour", "backlog")
    march = str(sum(issue.created_at.month == 3 for issue in history))
    for shown in (page, visit(page.url)):
        expect(shown.locator(".figures b").first).to_have_text(march)
        expect(shown.locator("#colour")).to_have_value("backlog")
    page.click("#all-time")
    expect(page.locator(".figures b").first).to_have_text(str(len(history)))
    box = page.locator("#timeline").bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.53, box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.8, box["y"] + 10)
    page.mouse.up()
    expect(page.locator("#panel h2")).to_have_text(re.compile(r"Jul 2025 to \d+ Oct 2025"))
    page.click("#play")
    expect(page.locator("#to")).to_have_value(re.compile("2025-04"))
    page.get_by_role("button", name="Pause").click()
    expect(page.locator("#play")).to_have_text("Play")


def test_a_surge_is_heating_up_now(visit, model, tmp_path):
    at = model.checkpoint
    surge = [Issue(key=900 + n, title=EXPORT, created_at=at + timedelta(hours=n)) for n in range(25)]
    surge[0] = surge[0].replace(url="https://tracker.example/900")
    (tmp_path / "map.html").write_text(render_page(model.caught_up(surge), Mask()), "utf-8")
    page = visit((tmp_path / "map.html").as_uri())
    expect(page.locator(".heating .title").first).to_contain_text("export")
    page = visit(f"{page.url}#issue=%23900")
    expect(page.get_by_text("Open in the tracker")).to_have_attribute("href", "https://tracker.example/900")


@pytest.mark.parametrize("earned", [1, 0])
def test_an_open_issue_shows_the_forecasts_that_beat_guessing(visit, model, history, tmp_path, earned):
    judges = {task: replace(judge, cases=900, accuracy=earned) for task, judge in model.trained.judges.items()}
    (tmp_path / "map.html").write_text(render_page(Model(replace(model.trained, judges=judges)), Mask()), "utf-8")
    newest = next(issue for issue in reversed(history) if issue.state == "open")
    page = visit(f"{(tmp_path / 'map.html').as_uri()}#issue=%23{newest.key}")
    expect(page.locator("#panel h2")).to_have_text(newest.title)
    expect(page.locator("section", has_text=re.compile(r"^Forecasts.*\(\d+%\)"))).to_have_count(earned)


def test_a_stale_or_mangled_address_shows_the_whole_map(visit, address):
    page = visit(f"{address}#unit=9999&area=-1&colour=constructor&from=soon&issue=%&person=nobody&report=on")
    expect(page.locator("#panel h2")).to_have_text("The whole tracker")


def test_by_keyboard(visit, address):
    page = visit(f"{address}#unit=4")
    page.focus("#names")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#tooltip")).to_contain_text("in unit 9")
    page.keyboard.press("Enter")
    expect(page.locator("#panel")).to_contain_text("Unit 9")
    page.keyboard.press("Escape")
    page.locator(".areas a").first.press("Enter")
    expect(page.locator("#panel")).to_be_focused()
    page.press("#tab-grid", "ArrowRight")
    expect(page.locator("#graph")).to_be_visible()


def test_in_the_dark_on_a_phone(visit, address, unit):
    page = visit(address, color_scheme="dark", **PHONE)
    expect(page.locator("body")).to_have_css("background-color", "rgb(13, 17, 23)")
    dark, width = fills(page), cell(page, 24).bounding_box()["width"]
    cell(page, unit).tap()
    expect(page.locator("#panel h2")).to_be_in_viewport()
    assert not scrolls_sideways(page)
    page.tap("#zoom-in")
    assert cell(page, 24).bounding_box()["width"] > 1.4 * width
    page.emulate_media(color_scheme="light")
    expect(cell(page, 0)).not_to_have_css("fill", dark[0])


def test_a_served_page_searches_by_meaning_and_answers_a_report(visit, served, example_model, model):
    with served(example_model) as address:
        page = visit(address)
        search(page, "forgotten credentials")
        expect(page.locator("#grid .rank")).to_have_count(10)
        expect(page.locator(".issues .title").first).to_contain_text(re.compile("password|sign|log", re.IGNORECASE))
        page.click("#try")
        page.keyboard.type(f"{EXPORT}\n")
        expect(page.locator("#comment")).to_contain_text("Who may know: example-dev-4")
        expect(page.locator(".people li").first).to_contain_text(re.compile(r"example-dev-4.*\d+%fixed #\d+"))
        expect(page.locator(".labels")).to_contain_text("area/export")
        assert marked(page, "chosen") == [model.suggest(EXPORT).area.unit]
        page.get_by_label("Title").fill("Bug")
        page.keyboard.press("Enter")
        expect(page.locator("#panel")).to_contain_text("no content")


def test_awkward_titles_stay_text_in_every_view(visit, served, written, trained, awkward_issues):
    folder, title = trained(awkward_issues), awkward_issues[4].title
    page = visit(f"{written(folder).as_uri()}#area=0", **PHONE)
    for issue in awkward_issues:
        shown = re.sub(r"\x1b\[\d+m", " ", issue.title)
        page.evaluate("key => location.hash = `issue=%23${key}`", issue.key)
        expect(page.locator("#panel h2")).to_have_text(shown)
        assert not scrolls_sideways(page)
        page.locator("#panel section a").click()
        expect(page.locator(".issues a", has_text=f"#{issue.key}").locator(".title")).to_have_text(shown)
        assert not scrolls_sideways(page)
        search(page, f"{issue.key} {issue.title}")
        expect(page.locator(".issues")).to_contain_text(shown)
        assert not scrolls_sideways(page)
    assert page.title() == "Issue map"
    with served(folder) as address:
        page = visit(f"{address}#report=on")
        page.get_by_label("Title").fill(title)
        page.get_by_label("Body").fill(awkward_issues[4].body)
        page.get_by_text("What would the bot say?").click()
        expect(page.locator("#comment")).to_contain_text(title)
        expect(page.locator(".issues .title").first).to_have_text(title)


@pytest.mark.parametrize("count", [0, 1, 2])
def test_an_empty_or_tiny_history(visit, written, trained, history, count):
    page = visit(written(trained(history[:count]), "--anonymous").as_uri())
    expect(page.locator("#panel h2")).to_have_text("The whole tracker" if count else "No issues yet")
    for tab in ("Graph", "Hexagons"):
        page.get_by_role("tab", name=tab).click()
        for colouring in range(page.locator("#colour option").count()):
            page.select_option("#colour", index=colouring)
            assert not re.search("NaN|undefined|Infinity", page.inner_html("main"))
    search(page, "passkeys")
    expect(page.locator(".issues li")).to_have_count(min(count, 1))
    cell(page, 0).click()
    expect(page.locator("#panel")).to_contain_text("Unit 0")
