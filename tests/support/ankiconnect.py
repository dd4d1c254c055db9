"""A stand-in for the AnkiConnect actions that sync uses, on a real collection and a free loopback port.

`generation` selects the behaviour that differs between the add-on before its rewrite ("old") and after it ("new").
"""

import base64
import json
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from anki import import_export_pb2
from anki.collection import DeckIdLimit
from anki.errors import NotFoundError

WRITE_ACTIONS = frozenset(
    "addTags changeDeck deleteNotes importPackage removeTags storeMediaFile suspend unsuspend updateModelStyling "
    "updateModelTemplates updateNoteFields".split()
)


class DroppedConnection(BaseException):
    """Raised by a hook to close the connection without a response."""


class AnkiConnectStandIn:
    def __init__(self, col, generation):
        self.col = col
        self.is_new = generation == "new"
        self.api_key = None
        self.profile = "User 1"
        self.selected_note_ids = []  # in the browser, whose editor shows the note
        self.is_add_window_open = False
        self.reviewed_card_id = None
        self.shares_files = True  # false for an Anki in a sandbox, which sees only its own directories
        self.sync_with_ankiweb = None  # a function, if the profile is logged in
        self.before_request = self.before_action = self.after_action = lambda name: None
        self.action_names = []
        self.missing_note_lookups = 0
        self.described_note_count = 0
        self._server = HTTPServer(("127.0.0.1", 0), _RequestHandler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop_server(self):
        self._server.shutdown()
        self._server.server_close()

    def handle_request(self, request):
        name = request["action"]
        self.action_names.append(name)
        self.before_action(name)
        try:
            if request.get("key") != self.api_key and (self.api_key or not self.is_new):
                raise ValueError("valid api key must be provided")
            if self.profile is None and name not in ("multi", "getActiveProfile"):
                raise ValueError("collection is not available")
            response = {"result": getattr(self, name)(**request.get("params", {})), "error": None}
        except Exception as error:
            response = {"result": None, "error": str(error)}
        self.after_action(name)
        return response if request.get("version") == 6 or response["error"] else response["result"]

    def multi(self, actions):
        return [self.handle_request(action) for action in actions]

    def getActiveProfile(self):
        return self.profile

    def getMediaDirPath(self):
        return self.col.media.dir()

    def sync(self):
        if not self.sync_with_ankiweb:
            raise ValueError("sync: auth not configured")
        self.sync_with_ankiweb()

    def guiSelectedNotes(self):
        return self.selected_note_ids

    def guiCurrentCard(self):
        if not self.reviewed_card_id:
            raise ValueError("Gui review is not currently active.")
        return {"cardId": self.reviewed_card_id}

    def findNotes(self, query):
        return list(self.col.find_notes(query))

    def findCards(self, query):
        return list(self.col.find_cards(query))

    def notesModTime(self, notes):
        return [{"noteId": note.id, "mod": note.mod} if note else {} for note in map(self._find_note, notes)]

    def notesInfo(self, notes=(), query=None):
        notes = notes if query is None else self.findNotes(query)
        self.described_note_count += len(notes)
        return [_describe_note(note) if note else {} for note in map(self._find_note, notes)]

    def getDecks(self, cards):
        decks = {}
        for card_id in cards:
            decks.setdefault(self.col.decks.name(self.col.get_card(card_id).did), []).append(card_id)
        return decks

    def modelNamesAndIds(self):
        return {item.name: item.id for item in self.col.models.all_names_and_ids()}

    def findModelsById(self, modelIds):
        models = list(map(self.col.models.get, modelIds))
        if None in models:
            raise ValueError("model was not found")
        return models

    def updateModelStyling(self, model):
        self.col.models.update_dict(self.col.models.by_name(model["name"]) | {"css": model["css"]})

    def updateModelTemplates(self, model):
        stored_model = self.col.models.by_name(model["name"])
        for template in stored_model["tmpls"]:
            sides = model["templates"].get(template["name"], {})
            template.update(qfmt=sides.get("Front") or template["qfmt"], afmt=sides.get("Back") or template["afmt"])
        self.col.models.update_dict(stored_model)

    def updateNoteFields(self, note):
        if not self.is_new and note["id"] in self.selected_note_ids:
            return  # the editor saves its own copy afterwards
        stored_note = self.col.get_note(note["id"])
        for name in note["fields"].keys() & stored_note.keys():
            stored_note[name] = note["fields"][name]
        self.col.update_note(stored_note)

    def addTags(self, notes, tags):
        self.col.tags.bulk_add(notes, tags)

    def removeTags(self, notes, tags):
        if not self.is_new:
            self.col.tags.bulk_remove(notes, tags)  # with the children of each tag
            return
        for note in map(self.col.get_note, notes):
            note.tags = [tag for tag in note.tags if tag.casefold() not in tags.casefold().split()]
            self.col.update_note(note)

    def changeDeck(self, cards, deck):
        self.col.set_deck(cards, self.col.decks.id(deck))

    def suspend(self, cards):
        self.col.sched.suspend_cards([self.col.get_card(card_id).id for card_id in cards])

    def unsuspend(self, cards):
        self.col.sched.unsuspend_cards([self.col.get_card(card_id).id for card_id in cards])

    def deleteNotes(self, notes):
        self.col.remove_notes(notes)

    def getMediaFilesNames(self, pattern):
        return [path.name for path in Path(self.col.media.dir()).glob(pattern)]

    def storeMediaFile(self, filename, data):
        name = filename.lower() if self.is_new else filename
        Path(self.col.media.dir(), name).write_bytes(base64.b64decode(data))
        return name

    def retrieveMediaFile(self, filename):
        path = Path(self.col.media.dir(), os.path.basename(filename))
        return path.is_file() and base64.b64encode(path.read_bytes()).decode()

    def deleteMediaFile(self, filename):
        Path(self.col.media.dir(), filename).unlink(missing_ok=True)

    def importPackage(self, path):
        self._check_package_access(path)
        os.stat(path)
        options = import_export_pb2.ImportAnkiPackageOptions(
            merge_notetypes=self.is_new, with_scheduling=True, with_deck_configs=True
        )
        self.col.import_anki_package(import_export_pb2.ImportAnkiPackageRequest(package_path=path, options=options))
        self.col.models._clear_cache()
        return True

    def exportPackage(self, deck, path, includeSched=False):
        self._check_package_access(path)
        deck_id = self.col.decks.id_for_name(deck)
        if deck_id:
            options = import_export_pb2.ExportAnkiPackageOptions(
                with_scheduling=includeSched, with_media=True, legacy=True
            )
            with self._rename_stock_type():
                self.col.export_anki_package(out_path=path, options=options, limit=DeckIdLimit(deck_id))
        return bool(deck_id)

    @contextmanager
    def _rename_stock_type(self):
        """The legacy exporter gives a stock type another name in the package, and leaves that in Anki's cache."""
        if self.is_new:
            yield
            return
        type_id = self.col.models.id_for_name("Basic")
        self.col.db.execute("update notetypes set name = 'Basic-1a2b3' where id = ?", type_id)
        yield
        self.col.db.execute("update notetypes set name = 'Basic' where id = ?", type_id)
        self.col.models.get(type_id)["name"] = "Basic-1a2b3"

    def _check_package_access(self, path):
        if self.is_new and (self.selected_note_ids or self.is_add_window_open):
            raise ValueError("Close the affected editor before this API write, even if its content is saved.")
        if not self.shares_files and not path.startswith(self.col.media.dir()):
            raise FileNotFoundError(2, "No such file or directory", path)

    def _find_note(self, note_id):
        try:
            return self.col.get_note(note_id)
        except NotFoundError:
            self.missing_note_lookups += 1  # each is slow in the add-on
            return None


def _describe_note(note):
    return {
        "noteId": note.id,
        "modelName": note.note_type()["name"],
        "mod": note.mod,
        "tags": note.tags,
        "fields": {name: {"value": value, "order": order} for order, (name, value) in enumerate(note.items())},
        "cards": list(note.card_ids()),
    }


class _RequestHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        stand_in = self.server.stand_in
        try:
            stand_in.before_request([action["action"] for action in request["params"].get("actions", [request])])
            body = json.dumps(stand_in.handle_request(request)).encode()
            self.send_response(200)
            self.end_headers()
            self.wfile.write(body)
        except (DroppedConnection, ConnectionError):
            self.close_connection = True

    def log_message(self, *_):
        pass
