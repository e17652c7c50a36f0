"""Finding the parts of the page."""


def card(page, title):
    return page.get_by_role("article").filter(has_text=title)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def link(within, name):
    return within.get_by_role("link", name=name, exact=True)


def detail(page):
    return page.get_by_role("complementary")


def titles(page):
    return page.locator(".card h3 a:visible")


def chips(page):
    return page.locator("#narrowing .chip")
