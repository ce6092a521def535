SHELL = """<html><body><h1>Bridge</h1><div id="app"></div>
<script>document.getElementById("app").textContent = "Open to all traffic."</script></body></html>"""


def test_a_text_that_a_script_writes_is_read_in_the_browser(workspace, website):
    workspace.write_sites(town={"url": website.serve("/", SHELL), "source": "text", "dynamic": "auto"})
    workspace.scrapy_crawl()
    assert "Open to all traffic" in workspace.feed().entries[0].description
