"""Answers in the shapes that APIs give. Each has the same items: TITLES, at LINKS, on the first days of March 2026."""

TITLES = ["Ferry timetable changes", "Harbour wall to be repaired", "New pilot boat arrives", "Fish market moves"]
SLUGS = [title.lower().replace(" ", "-") for title in TITLES]
LINKS = [f"https://town.example/news/{slug}" for slug in SLUGS]
EPOCH = 1772355600


def rows(build):
    """`build` gets a row's number, title, link and date."""
    return [build(n, TITLES[n], LINKS[n], f"2026-03-0{n + 1}T09:00:00Z") for n in range(4)]


def text(n):
    return f"The council met on the quay, and number {n} of its many decisions is told here at some length."


TAGS = [{"id": n, "name": f"Tag number {n}", "url": f"https://town.example/tag/{n}"} for n in range(100, 140)]
MENU = [{"title": name, "url": f"/{name.lower()}"} for name in ("Home", "About", "Services", "Contact", "Imprint")]


def person(n):
    return {"name": f"Writer Number{n}", "url": f"https://town.example/people/{n}", "avatar": f"/faces/{n}.png"}


def plain(n, title, link, date):
    return {"id": 70 + n, "title": title, "url": link, "date": date}


ANSWERS = {
    "a bare array": rows(plain),
    "beside tags and a menu": {"tags": TAGS, "menu": MENU, "data": {"stuff": rows(plain)}},
    "rows with long tag arrays": {"posts": [row | {"tags": TAGS} for row in rows(plain)]},
    "GraphQL edges": {
        "data": {
            "blog": {
                "posts": {
                    "edges": rows(
                        lambda n, *rest: {"cursor": f"YX{n}=", "node": plain(n, *rest) | {"author": person(n)}}
                    )
                }
            }
        }
    },
    "JSON:API": {
        "data": rows(
            lambda n, title, link, date: {
                "type": "node--article",
                "id": f"9f1c-{n}",
                "links": {"self": {"href": f"https://town.example/jsonapi/node/9f1c-{n}"}},
                "attributes": {"changed": "2026-04-01T00:00:00Z", "created": date, "title": title}
                | {"path": {"alias": f"/news/{SLUGS[n]}"}, "body": {"value": text(n)}},
            }
        ),
        "included": [{"type": "user", "id": n, "attributes": person(n)} for n in range(20)],
    },
    "WordPress": rows(
        lambda n, title, link, date: {
            "id": 900 + n,
            "date": date[:11] + "23:00:00",
            "date_gmt": date[:-1],
            "guid": {"rendered": f"https://town.example/?p={900 + n}"},
            "modified": "2026-04-01T00:00:00",
            "link": link,
            "title": {"rendered": title},
            "content": {"rendered": f"<p>{text(n)}</p>"},
            "yoast_head_json": {"title": f"{title} - Town", "og_url": f"{link}?og"},
            "_links": {"self": [{"href": f"https://town.example/wp-json/wp/v2/posts/{900 + n}"}]},
        }
    ),
    "keyed by id": {"result": {str(row["id"]): row for row in rows(plain)}},
    "keyed by slug": dict(zip(SLUGS, rows(plain), strict=True)),
    "groups of lists": {
        "departments": [
            {"id": 1, "name": "Engineering", "jobs": rows(plain)[:3]},
            {"id": 2, "name": "Empty", "jobs": []},
            {"id": 3, "name": "Operations", "jobs": rows(plain)[3:]},
        ]
    },
    "beside a longer archive": {
        "past": [plain(n, f"An older story, no. {n}", f"/news/{n}", "2025-03-01") for n in range(9)],
        "upcoming": rows(plain),
    },
    "each row in a wrapper": {"contents": rows(lambda *row: {"review": plain(*row)})},
    "lists keyed by day": {"2026-03-01": rows(plain)[:2], "2026-03-02": rows(plain)[2:]},
    "GeoJSON": {
        "type": "FeatureCollection",
        "features": rows(
            lambda n, title, link, date: {
                "type": "Feature",
                "properties": {"place": f"{n} km N of Town", "time": (EPOCH + n * 86400) * 1000}
                | {"updated": 1780000000000, "url": link, "detail": f"{link}.geojson", "title": title},
                "geometry": {"type": "Point", "coordinates": [5.3, 60.4, n]},
                "id": f"us700{n}",
            }
        ),
    },
    "search hits": {
        "hits": {
            "total": 4,
            "hits": rows(lambda n, *rest: {"_id": f"k{n}", "_score": 1.5, "_source": plain(n, *rest)}),
        },
        "aggregations": {"by_tag": {"buckets": [{"key": tag["name"], "doc_count": 3} for tag in TAGS]}},
    },
    "hits with highlights": {
        "hits": rows(
            lambda n, title, *rest: (
                {"_highlightResult": {"title": {"value": f"<em>{title}</em>!"}}} | plain(n, title, *rest)
            )
        )
    },
    "releases with files": rows(
        lambda n, title, link, date: {
            "url": f"https://api.town.example/repos/a/b/releases/{n}",
            "html_url": link,
            "author": person(n),
            "tag_name": f"v1.{n}",
            "name": title,
            "created_at": "2026-01-01T00:00:00Z",
            "published_at": date,
            "assets": [
                {"name": f"Build {n} for system {m}", "browser_download_url": f"{link}/{m}.zip", "created_at": date}
                for m in range(9)
            ],
            "body": text(n),
        }
    ),
    "a job board that calls its titles text": rows(
        lambda n, title, link, date: {
            "applyUrl": f"{link}/apply",
            "categories": {"location": "Bergen", "team": "Deck"},
            "createdAt": (EPOCH + n * 86400) * 1000,
            "descriptionPlain": text(n),
            "hostedUrl": link,
            "lists": [{"text": f"What you will do {m}", "content": text(m + n)} for m in range(3)],
            "text": title,
        }
    ),
    "a forum's listing": {
        "kind": "Listing",
        "data": {
            "children": rows(
                lambda n, title, link, date: {
                    "kind": "t3",
                    "data": {"name": f"t3_1ab{n}", "title": title, "url": f"https://elsewhere.example/{n}"}
                    | {"permalink": f"/news/{SLUGS[n]}", "created_utc": EPOCH + n * 86400.0},
                }
            )
        },
    },
    "titles in arrays, under a message": {
        "status": "ok",
        "message": {
            "items": rows(
                lambda n, title, link, date: {
                    "publisher": "Town Press",
                    "title": [title],
                    "URL": link,
                    "created": {"date-time": date},
                }
            )
        },
    },
    "a package search": {
        "objects": rows(
            lambda n, title, link, date: {
                "package": {"name": title, "version": f"1.{n}.0", "description": text(n), "date": date}
                | {"links": {"npm": link, "bugs": f"https://code.example/{n}/issues"}, "maintainers": [person(n)] * 5},
                "score": {"final": 0.5},
            }
        )
    },
    "names in another language": {
        "wyniki": rows(lambda n, title, link, date: {"nr": 70 + n, "temat": title, "adres": link, "dzien": date})
    },
    "rows as arrays": {"draw": 1, "data": rows(lambda n, title, link, date: [70 + n, title, link, date])},
    "a cache of many types": {f"Tag:{tag['id']}": {"__typename": "Tag", **tag} for tag in TAGS}
    | {f"Post:{row['id']}": {"__typename": "Post", **row} for row in rows(plain)},
    "adverts between the rows": {"feed": [{"slot": "top", "size": 300}, *rows(plain), {"slot": "end", "size": 600}]},
    "a calendar": {
        "summary": "Town",
        "items": rows(
            lambda n, title, link, date: (
                {"htmlLink": link, "summary": title, "published": "2026-01-01", "creator": person(n)}
                | {"end": {"dateTime": "2026-05-01T00:00:00Z"}, "start": {"dateTime": date}}
            )
        ),
    },
    "commits": rows(
        lambda n, title, link, date: {
            "sha": f"{n}f3a" * 10,
            "commit": {"author": {"name": f"Writer Number{n}", "date": date}, "message": title},
            "url": f"https://api.town.example/commits/{n}",
            "html_url": link,
            "parents": [{"html_url": f"https://town.example/commit/{n}"}],
        }
    ),
}
