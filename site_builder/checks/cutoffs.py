"""The states of the cutoff page."""

from collections.abc import Iterator

from playwright.sync_api import Page, expect


def states(page: Page) -> Iterator[str]:
    expect(page.locator(".counts dd").first).not_to_be_empty()
    yield "loaded"
    page.locator("input[type=range]").first.press("End")
    for summary in page.locator(".explorer").first.locator("summary").all():
        summary.click()
    yield "lowest cutoff, tables open"
