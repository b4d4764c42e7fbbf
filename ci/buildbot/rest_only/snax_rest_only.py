"""With this folder on PYTHONPATH, a master serves its REST API without buildbot-www, which Debian lacks."""

from pathlib import Path

from twisted.web.static import File


class Application:
    """What Buildbot asks of the web plug-in named "base"."""

    description = "The REST API, with no web UI"
    version = "1"
    static_dir = str(Path(__file__).with_name("static"))
    resource = File(static_dir)


application = Application()
