"""What is known about Python's own modules and about common packages: which of them reach outside the process."""

import re
import sys

# These compute, and open a file only through Python and by one of the names in `READING`.
PLAIN_PACKAGES = {
    *("data_designer", "dateutil", "faker", "jinja2", "json_repair", "jsonschema", "markupsafe", "numpy", "pandas"),
    *("pydantic", "pydantic_core", "pytz", "rapidfuzz", "regex", "rich", "scipy", "sympy", "tqdm", "typing_extensions"),
    "yaml",
}
OUTSIDE_MODULES = re.compile(
    r"_?(bz2|configparser|ctypes|dbm|filecmp|fileinput|ftplib|glob|gzip|http|imaplib|importlib|linecache|lzma|mailbox"
    r"|mmap|multiprocessing|pkgutil|runpy|shelve|shutil|smtplib|socket|sqlite3|ssl|subprocess|tarfile|urllib\.request"
    r"|xml|xmlrpc|zipfile)(\..*)?"
)
READING = re.compile(
    r"open(_\w+)?|read(lines?|link|_\w+)?|load(txt|mat|_\w+)?|(genfromtxt|from_?file|memmap|memory_map|FileIO|OSFile)"
    r"|ExcelFile|HDFStore|get_template|r?glob|iterdir|listdir|scandir|walk|l?exists|is_?(file|dir)|l?stat|get(size|mtime)"
    r"|system|popen|(posix_)?spawn\w*|create_subprocess_\w+|urlopen|eval|exec|globals|__import__"
)
# pandas and SciPy give these files to code in C or C++.
NATIVE_FORMATS = re.compile(rb"read_(parquet|feather|orc|hdf|sql|xml)|HDFStore")


def is_plain(module: str) -> bool:
    """Whether Python sees all that this module reads."""
    package = module.partition(".")[0]
    return package in PLAIN_PACKAGES or package in sys.stdlib_module_names


def only_computes(module: str) -> bool:
    # `pyarrow.lib` has the tables that are in memory, which pandas also uses.
    return (is_plain(module) and not OUTSIDE_MODULES.fullmatch(module)) or module == "pyarrow.lib"
