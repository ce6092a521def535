"""Small pages to crawl."""

# The selectors for `stories()`.
STORY = {"item_selector": "div.story", "title_selector": "h2", "link_selector": "h2 a"}


def html(body, head="", lang="en"):
    return f'<!DOCTYPE html>\n<html lang="{lang}"><head><title>Town news</title>{head}</head><body>{body}</body></html>'


def story(title, href=None, more=""):
    href = "/story/" + "-".join(title.lower().split()) if href is None else href
    heading = f'<a href="{href}">{title}</a>' if href else title
    return f'<div class="story"><h2>{heading}</h2>{more}</div>'


def stories(*members, below="", head="", lang="en"):
    """Each member is a title, or markup from `story()`."""
    cards = "\n".join(member if member.startswith("<div") else story(member) for member in members)
    return html(f"<main>{cards}</main>{below}", head, lang)


def scripted_stories(source="/stories.json"):
    """A page whose script builds the list from a JSON array of titles."""
    return html(f"""<main></main><script>
        fetch("{source}").then(answer => answer.json()).then(titles => {{
          for (const title of titles) document.querySelector("main").insertAdjacentHTML(
            "beforeend", `<div class="story"><h2><a href="/story/${{title}}">${{title}}</a></h2></div>`);
        }});</script>""")
