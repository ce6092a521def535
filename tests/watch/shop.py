"""Product pages."""

import json


def offer(price, stock="InStock", **more):
    return {
        "@type": "Offer",
        "price": price,
        "priceCurrency": "GBP",
        "availability": f"https://schema.org/{stock}",
    } | more


def bell(offers, **more):
    return {"@type": "Product", "name": "Brass bell", "offers": offers} | more


def shop_page(*things, heading="Brass bell", body="", meta=None):
    tags = "".join(f'<meta property="{name}" content="{text}">' for name, text in (meta or {}).items())
    script = f'<script type="application/ld+json">{json.dumps({"@graph": things})}</script>'
    return (
        f"<html><head><title>{heading} | Shop</title>{tags}{script}</head><body><h1>{heading}</h1>{body}</body></html>"
    )
