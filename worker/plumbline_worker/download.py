"""Downloads the files of one commit on the Hub that a job needs, into the Hub cache."""

import errno
import os
import re
import shutil
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath
from typing import Any

from . import Fault, TemporaryFault, pipe, wire

FILES_AT_ONCE = 4
WEIGHTS = (".safetensors", ".bin", ".pt", ".pth")
OTHER_FORMATS = (".gguf", ".onnx", ".onnx_data", ".h5", ".msgpack", ".ot", ".tflite")
OTHER_FOLDERS = ("original", "metal", "onnx", "openvino", "coreml", "runs")
DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EACCES, errno.EROFS, errno.EIO)


def main(request: wire.DownloadRequest) -> wire.DownloadReply:
    from huggingface_hub import errors

    threading.Thread(target=exit_with_caller, daemon=True).start()
    try:
        return download(request)
    except Fault:
        raise
    except (errors.GatedRepoError, errors.RepositoryNotFoundError, errors.RevisionNotFoundError) as error:
        advice = "accept its terms on its page, and set `HF_TOKEN` to a token that may read it"
        raise Fault(f"the Hub answers {error.response.status_code}", advice) from None
    except Exception as error:
        raise explain(error) from None


def explain(error: Exception) -> Fault:
    # Xet, which downloads the weights, has the error's number only in its text.
    numbers = [int(each) for each in re.findall(r"\(os error (\d+)\)", str(error))]
    if number := getattr(error, "errno", None) or next((each for each in numbers if each in DISK_ERRORS), None):
        return Fault(os.strerror(number), "set `HF_HUB_CACHE` to a folder that you can write, with room")
    # The message may quote a signed address or a proxy's password, so only its type is shown.
    advice = "repeat the command, which keeps the finished files; or give `--no-download` if the nodes have the files"
    return TemporaryFault(f"the connection failed ({type(error).__name__})", advice)


def exit_with_caller() -> None:
    for _ in pipe.orders():
        pass
    # The Hub's client cannot continue a file that another process began, so the parts would only fill the disk.
    for descriptor in Path("/proc/self/fd").iterdir():
        if (file := descriptor.resolve()).suffix == ".incomplete":
            file.unlink(missing_ok=True)
    os._exit(1)


def download(request: wire.DownloadRequest) -> wire.DownloadReply:
    from huggingface_hub import HfApi, HfFileSystem

    name, commit, cache, token = request["name"], request["commit"], Path(request["cache"]), request["token"]
    kind = "dataset" if request["part"] == "seed" else "model"
    access = {"endpoint": request["endpoint"], "token": token and os.getenv(token, token)}
    hub = HfApi(**access)
    if request["part"] == "seed":
        root = f"datasets/{name}@{commit}/"
        found: Any = HfFileSystem(**access).glob(root + request["pattern"], detail=True)
        sizes = {path.removeprefix(root): each["size"] for path, each in found.items() if each["type"] == "file"}
        if not sizes:
            raise Fault(f"none of its files matches `{request['pattern']}`", "correct the seed's `path`")
    else:
        tree: Iterable[Any] = hub.list_repo_tree(name, revision=commit, recursive=True)
        sizes = for_server({each.path: each.size for each in tree if hasattr(each, "size")}, request["part"])

    repository = cache / f"{kind}s--{name.replace('/', '--')}"
    missing = [file for file in sizes if not (repository / "snapshots" / commit / file).exists()]
    needed = sum(sizes[file] for file in missing)
    cache.mkdir(parents=True, exist_ok=True)
    if needed > (free := shutil.disk_usage(cache).free):
        return {"files": [], "needed": needed, "free": free}

    # `snapshot_download` would record the whole list of files, and an offline server would then miss those left out.
    progress = Progress(sum(sizes.values()) - needed, sum(sizes.values()))
    with ThreadPoolExecutor(FILES_AT_ONCE) as threads:
        options = {"repo_type": kind, "revision": commit, "cache_dir": cache, "tqdm_class": progress.bar()}
        list(threads.map(lambda file: hub.hf_hub_download(name, file, **options), missing))

    # A server that is given only the model's name finds the commit through its branch.
    branch = repository / "refs" / request["revision"]
    if sizes and request["revision"] != commit and ".." not in branch.parts and not branch.exists():
        branch.parent.mkdir(parents=True, exist_ok=True)
        branch.write_text(commit)
    return {"files": sorted(sizes), "needed": needed, "free": free}


def for_server(sizes: dict[str, int], part: str) -> dict[str, int]:
    """Leaves out the copies of the weights that are for other programs. Empty if the model has no other weights."""
    paths = [PurePosixPath(file) for file in sizes]
    with_safetensors = {path.parent for path in paths if path.suffix == ".safetensors"}

    def is_needed(path: PurePosixPath) -> bool:
        if path.parts[0] in OTHER_FOLDERS or path.suffix in OTHER_FORMATS:
            return False
        if path.suffix not in WEIGHTS:
            return True
        return part == "model" and (path.suffix == ".safetensors" or path.parent not in with_safetensors)

    needed = [path for path in paths if is_needed(path)]
    has_weights = any(path.suffix in WEIGHTS for path in needed)
    return {str(path): sizes[str(path)] for path in needed} if has_weights or part != "model" else {}


class Progress:
    """Adds up the bytes of all downloads, and reports them."""

    def __init__(self, done: int, total: int) -> None:
        self.done, self.total, self.lock = done, total, threading.Lock()

    def add(self, size: float) -> None:
        with self.lock:
            self.done += int(size)
            pipe.send({"event": "progress", "done": self.done, "total": self.total})

    def bar(self) -> type:
        from tqdm import tqdm

        add = self.add

        class Bar(tqdm):  # type: ignore[misc]
            def __init__(self, **options: Any) -> None:
                super().__init__(disable=True)
                add(options.get("initial", 0))

            def update(self, n: float = 1) -> None:
                add(n)

            # Without these, a download through Xet would make a second bar for the same bytes.
            def update_transfer(self, *_: Any, **__: Any) -> None: ...

            def set_transfer_postfix_str(self, *_: Any, **__: Any) -> None: ...

        return Bar
