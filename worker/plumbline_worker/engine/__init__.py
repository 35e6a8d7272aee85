"""All use of Data Designer beyond its public API. The tests run it on each supported version.

`DataDesigner.create` works on large batches, drops failed rows without saying which, and passes all values through
pandas. So the worker calls Data Designer's column generators itself, one record at a time. Prompts, requests, parsing
and sampling are still Data Designer's own.
"""
