"""`docs/` as pages of the site. The whole-site check gives only a few of them every view."""

from site_builder.checks.links import Links
from site_builder.checks.views import View, axe_problems, layout_problems, show
from site_builder.system.resources import DOCS
from site_builder.web.server import serving


def test_every_page_fits_a_phone_and_its_links_lead_somewhere(page, site):
    names = sorted(file.name for file in site.glob("manual*.html"))
    assert len(names) == len(list(DOCS.glob("*.md")))
    show(page, View(320, "dark"))
    with serving(site) as address:
        links, problems = Links(site, address), []
        for name in names:
            page.goto(address + name)
            links.gather(name, page)
            problems += [(name, each) for each in layout_problems(page) + axe_problems(page)]
    assert [*problems, *links.broken()] == []
