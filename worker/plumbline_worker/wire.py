"""The messages between Java and the worker.

Generated from the Java package `wire`, which explains them. Change them there, and run `mvn verify -Dgolden.update`.
"""

from typing import Any, Literal, TypedDict


class ContextTimesRequest(TypedDict):
    folder: str
    columns: list[str]
    groups: list[list[str]]


class LatestFile(TypedDict):
    path: str
    nanos: int
    doubt: str | None


class ContextTimesReply(TypedDict):
    columns: dict[str, LatestFile]


class RecipeCodeModulesValue(TypedDict):
    path: str
    sha256: str


class _OptionalRecipeCode(TypedDict, total=False):
    values: str
    stage: int


class RecipeCode(_OptionalRecipeCode):
    module: str
    function: str
    arguments: str
    seed_readers: list[str]
    folder: str
    modules: dict[str, RecipeCodeModulesValue]
    live: dict[str, str]
    files: dict[str, str]
    environment: dict[str, str]
    secrets: list[str]


class Preparation(TypedDict):
    wheels: list[str]
    recipe: RecipeCode | None
    copies: dict[str, str]


class SeedFileCsv(TypedDict):
    header_lines: int
    has_title: bool
    columns: list[str]


class SeedFile(TypedDict):
    path: str
    format: str
    sha256: str
    rows: int | None
    csv: SeedFileCsv | None


class CountSeedRequest(TypedDict):
    preparation: Preparation
    builder: dict[str, Any]
    key_order: dict[str, Any]
    files: list[SeedFile]
    commit: str | None


class CountSeedReply(TypedDict):
    rows: int


class DeclarationsRequest(TypedDict):
    preparation: Preparation
    builder: dict[str, Any]
    key_order: dict[str, Any]
    keys: list[str]


class ColumnGraphColumnsItem(TypedDict):
    name: str
    reads: list[str]
    writes: list[str]
    aliases: list[str]
    takes_batch: bool


class ColumnGraph(TypedDict):
    columns: list[ColumnGraphColumnsItem]
    before_batch: list[str]
    after_batch: list[str]


class DeclarationsReply(TypedDict):
    doubts: dict[str, str]
    graph: ColumnGraph


class Nothing(TypedDict):
    pass


DescribeRequest = Nothing


class _OptionalDistribution(TypedDict, total=False):
    provenance_sha256: str


class Distribution(_OptionalDistribution):
    name: str
    version: str


class DescribeReply(TypedDict):
    python_executable: str
    python_implementation: str
    python_version: str
    python_abi: str
    distributions: list[Distribution]
    search_path: list[str]


class DownloadRequest(TypedDict):
    part: Literal["model", "settings", "seed"]
    name: str
    revision: str
    commit: str
    pattern: str
    cache: str
    endpoint: str | None
    token: str | None


class DownloadReply(TypedDict):
    files: list[str]
    needed: int
    free: int


class GatherRequestShardsItem(TypedDict):
    start: int
    folder: str
    files: list[str]


class GatherRequest(TypedDict):
    shards: list[GatherRequestShardsItem]
    folder: str


GatherReply = Nothing


class ListBatchesRequest(TypedDict):
    files: list[str]


class SegmentFilesItem(TypedDict):
    path: str
    sha256: str


class SegmentOutput(TypedDict):
    order: list[list[int]]
    tables: dict[str, str]


class _OptionalSegment(TypedDict, total=False):
    moves: str


class Segment(_OptionalSegment):
    files: list[SegmentFilesItem]
    records: list[list[int]]
    columns: list[str] | None
    output: SegmentOutput | None
    rule: str | None


ListBatchesReply = Segment


LoadRequest = Nothing


LoadReply = Nothing


class Lanes(TypedDict):
    count: int
    length: int


class ShardSeed(TypedDict):
    files: list[SeedFile]
    commit: str | None
    copy: str | None
    converted: str
    shuffle_id: str
    lanes: Lanes | None
    records_per_row: int


class MatchSeedRequest(TypedDict):
    preparation: Preparation
    builder: dict[str, Any]
    key_order: dict[str, Any]
    seed: ShardSeed
    records: int
    segments: list[Segment]
    made: list[str]


class MatchSeedReply(TypedDict):
    moves: str


class MergeInput(TypedDict):
    path: str
    name: str


class MergeRequest(TypedDict):
    inputs: list[MergeInput]
    format: Literal["parquet", "jsonl"]
    seed_folder: str | None
    parts: int
    folder: str
    prefix: str


class MergedPart(TypedDict):
    name: str
    rows: int


class MergeReply(TypedDict):
    parts: list[MergedPart]


PluginFilesRequest = Nothing


class PluginFilesReply(TypedDict):
    files: list[str]


class _OptionalProvider(TypedDict, total=False):
    api_key: str
    extra_body: dict[str, Any]
    extra_headers: dict[str, str]


class Provider(_OptionalProvider):
    name: str
    endpoint: str
    provider_type: str


class EngineSettingsRequestAdmission(TypedDict):
    multiplicative_decrease_factor: float
    additive_increase_step: int
    successes_until_increase: int
    cooldown_seconds: float
    startup_ramp_seconds: float


class EngineSettings(TypedDict):
    display_tui: bool
    disable_early_shutdown: bool
    shutdown_error_rate: float
    shutdown_error_window: int
    buffer_size: int
    max_concurrent_row_groups: int
    max_in_flight_tasks: int
    non_inference_max_parallel_workers: int
    max_conversation_restarts: int
    max_conversation_correction_steps: int
    async_trace: bool
    write_scheduler_events: bool
    preserve_dropped_columns: bool
    progress_interval: float
    otel_metrics_port: int | None
    jinja_rendering_engine: Literal["native", "secure"]
    request_admission: EngineSettingsRequestAdmission | None


class SecretPattern(TypedDict):
    variable: str
    pattern: str
    spoils_data: bool


class ProcessRowsRequest(TypedDict):
    preparation: Preparation
    builder: dict[str, Any]
    key_order: dict[str, Any]
    providers: list[Provider]
    run_config: EngineSettings
    managed_assets: str
    secrets: list[SecretPattern]
    processors: list[str]
    inputs: list[str]
    folder: str
    output: str


class WrittenRows(TypedDict):
    file: str
    rows: int
    schema: str


ProcessRowsReply = WrittenRows


class PruneImagesRequest(TypedDict):
    rows: list[str]
    folder: str


PruneImagesReply = Nothing


class ReadTextsRequest(TypedDict):
    segments: list[Segment]
    columns: list[str]


ReadTextsReply = Nothing


class RecipeRequest(TypedDict):
    file: str
    function: str
    arguments: str
    seed_readers: list[str]
    deployed: list[str]
    folder: str
    wheels: list[str]
    secrets: list[str]
    seeds: str
    stage: int | None


class RecipeStage(TypedDict):
    name: str
    num_records: int | None


class RecipeReply(TypedDict):
    builder: dict[str, Any]
    key_order: dict[str, Any]
    live: dict[str, str]
    has_profilers: bool
    module: str
    function: str
    modules: dict[str, str]
    files: list[str]
    variables: list[str]
    is_watched: bool
    values: str | None
    default_models: str
    stages: list[RecipeStage]


class Condition(TypedDict):
    name: str
    template: str


class Exclusion(TypedDict):
    name: str
    column: str
    path: str | None
    field: str | None


class Rules(TypedDict):
    where: list[Condition]
    not_in: list[Exclusion]
    unique: list[str]


class RejudgeRequest(TypedDict):
    preparation: Preparation
    builder: dict[str, Any]
    key_order: dict[str, Any]
    rules: Rules
    segments: list[Segment]


class RuleNeeds(TypedDict):
    rule: str
    columns: list[str]
    remade: list[str]


class RejudgeReply(TypedDict):
    passed: str
    failed: dict[str, str]
    needs: list[RuleNeeds]


class SelectRowsRequest(TypedDict):
    segments: list[Segment]
    records: list[list[int]]
    condition: str
    first: int | None


class SelectRowsReply(TypedDict):
    records: str


class ShapingMessagesItem(TypedDict):
    role: str
    content: str


class _OptionalShapingCard(TypedDict, total=False):
    license: str
    description: str
    tags: list[str]
    language: list[str]


class ShapingCard(_OptionalShapingCard):
    pass


class ShapingEarlierStagesItem(TypedDict):
    name: str
    run_id: str
    is_reviewed: bool


class _OptionalShaping(TypedDict, total=False):
    messages: list[ShapingMessagesItem]
    splits: dict[str, float]
    split_by: list[str]
    card: ShapingCard
    expand: dict[str, str]
    earlier_stages: list[ShapingEarlierStagesItem]


class Shaping(_OptionalShaping):
    pass


class ShapingRequest(TypedDict):
    inputs: list[MergeInput]
    shaping: Shaping
    folder: str
    tables: list[str]
    output: str


class SplitFile(TypedDict):
    path: str
    rows: int


class ShapingReply(TypedDict):
    splits: dict[str, SplitFile]


class ShowRequest(TypedDict):
    segments: list[Segment]
    records: list[int]


class ShowReply(TypedDict):
    records: list[int]
    rows: list[dict[str, Any]]


class SiftRequest(TypedDict):
    inputs: list[MergeInput]
    kept: list[list[int]]
    folder: str
    tables: list[str]
    output: str


SiftReply = WrittenRows


class StarterRequest(TypedDict):
    file: str
    function: str


class StarterReply(TypedDict):
    records: int
    aliases: list[str]
    builder: list[str]
    invocation: list[str]
    client: list[str]
    open: list[str]


class SummariseRequest(TypedDict):
    segments: list[Segment]
    records: list[list[int]]


class Bar(TypedDict):
    label: str
    rows: int


class ColumnSummary(TypedDict):
    name: str
    missing: int
    distinct: int
    is_estimate: bool
    measure: str
    bars: list[Bar]


class SummariseReply(TypedDict):
    rows: int
    columns: list[ColumnSummary]


class ChatTemplate(TypedDict):
    text: str
    separates_reasoning: bool
    arguments: dict[str, Any]


class Handover(TypedDict):
    rows: str | None
    origin: list[str] | None
    replaced: str | None


class ValidateRequest(TypedDict):
    preparation: Preparation
    builder: dict[str, Any]
    key_order: dict[str, Any]
    seed_files: list[SeedFile]
    reads_seed: bool
    reads_assets: bool
    is_sound: bool
    engine: str
    managed_assets: str
    records: int
    records_per_seed_row: int
    seed_rows: int
    rooms: dict[str, int]
    chat_templates: dict[str, ChatTemplate]
    shards: int
    cuts_batches: bool
    deployed: list[str]
    rules: Rules
    keeps_dropped: bool
    shaping: Shaping
    earlier: Handover | None
    has_next: bool
    converted_seeds: str | None


Subject = Literal["builder", "keep", "shaping", "seed_file", "seed_values"]


Code = Literal["embedding-model", "function-fails", "never-equal", "prompt-order", "reasoning-in-answer", "recipe-argument", "recipe-failed", "requirement-unmet", "shard-batches", "shard-column", "shard-global-step", "single-braces", "skip-always", "system-role", "text-as-number"]


class Finding(TypedDict):
    about: Subject
    path: list[int | str]
    message: str
    help: str
    is_error: bool
    word: str
    code: Code | None
    deployment: str | None
    file: str | None
    line: int


class Prompt(TypedDict):
    column: str
    tokens: int
    seed_row: int | None
    answers: list[str]
    tried: int
    over: int
    surely_over: int


class ValidateReplyLeftOutItem(TypedDict):
    name: str
    reason: str


class ValidateReply(TypedDict):
    findings: list[Finding]
    graph: ColumnGraph | None
    prompts: list[Prompt]
    left_out: list[ValidateReplyLeftOutItem]
    handover: Handover


class ReusedFile(TypedDict):
    name: str
    path: str
    first_record: int


class Reused(TypedDict):
    segments: list[Segment]
    images: list[ReusedFile]
    files: list[ReusedFile]


class ToolServer1ApiKey(TypedDict):
    type: Literal["secret"]
    environment: str


class ToolServer1(TypedDict):
    provider_type: Literal["sse", "streamable_http"]
    name: str
    endpoint: str
    api_key: ToolServer1ApiKey | None


class ToolServer2EnvironmentValue1(TypedDict):
    type: Literal["secret"]
    environment: str


class ToolServer2EnvironmentValue2(TypedDict):
    type: Literal["literal"]
    value: str


class ToolServer2(TypedDict):
    provider_type: Literal["stdio"]
    name: str
    command: str
    args: list[str]
    environment: dict[str, ToolServer2EnvironmentValue1 | ToolServer2EnvironmentValue2]


ToolServer = ToolServer1 | ToolServer2


class ShardOrder(TypedDict):
    order: Literal["shard"]
    start: int
    count: int
    builder: dict[str, Any]
    key_order: dict[str, Any]
    seed: ShardSeed
    rows_folder: str
    reused: Reused
    providers: list[Provider]
    deployed: dict[str, str]
    mcp_providers: list[ToolServer]
    run_config: EngineSettings
    managed_assets: str
    cut_answers: Literal["retry", "keep", "reject"] | None
    keeps_reasoning: bool
    has_pools: bool
    rules: Rules
    lists_answers: bool


class StartOrder(TypedDict):
    order: Literal["start"]
    folder: str
    segment_list: str
    is_first: bool


class SecretsOrder(TypedDict):
    order: Literal["secrets"]
    patterns: list[SecretPattern]


class RestoreOrder(TypedDict):
    order: Literal["restore"]
    segments: list[Segment]
    worker_folders: list[str]


class MakeOrder(TypedDict):
    order: Literal["make"]
    records: list[int]


class LimitOrder(TypedDict):
    order: Literal["limit"]
    shares: dict[str, int]


class RetryOrder(TypedDict):
    order: Literal["retry"]
    record: int
    scope: Literal["column", "record"]
    passed: int | None


class SteerOrder(TypedDict):
    order: Literal["steer"]
    record: int
    step: Literal["judge", "remake", "filter", "go_on"]
    rule: str | None


class DropOrder(TypedDict):
    order: Literal["drop"]
    record: int


class SaveOrder(TypedDict):
    order: Literal["save"]


class FinishOrder(TypedDict):
    order: Literal["finish"]
    segments: list[Segment]
    missing: list[list[int]]
    filtered: list[Segment]
    is_complete: bool
    worker_folders: list[str]
    output: str


ToWorker = ShardOrder | StartOrder | SecretsOrder | RestoreOrder | MakeOrder | LimitOrder | RetryOrder | SteerOrder | DropOrder | SaveOrder | FinishOrder


FaultKind = Literal["permanent", "temporary", "service"]


class FaultEventInRecipe(TypedDict):
    code: Code
    key: str
    file: str
    line: int


class FaultEvent(TypedDict):
    event: Literal["fault"]
    message: str
    help: str
    kind: FaultKind
    in_recipe: FaultEventInRecipe | None


class ProgressEvent(TypedDict):
    event: Literal["progress"]
    done: int
    total: int


class VariablesEvent(TypedDict):
    event: Literal["variables"]
    values: dict[str, str]


class SurveyedEvent(TypedDict):
    event: Literal["surveyed"]
    takes_batches: bool
    is_divisible: bool
    rules: list[RuleNeeds]


class Verdict(TypedDict):
    record: int
    passed: list[str]
    failed: str | None
    open: list[str]
    texts: list[str] | None
    tokens: dict[str, int]


class RuledEvent(TypedDict):
    event: Literal["ruled"]
    verdict: Verdict


class TextsEvent(TypedDict):
    event: Literal["texts"]
    records: list[int]
    texts: list[list[str]]


class ReadyEvent(TypedDict):
    event: Literal["ready"]


class MadeEvent(TypedDict):
    event: Literal["made"]
    records: list[int]


class SavedEvent(TypedDict):
    event: Literal["saved"]
    segment: Segment


Cause = Literal["busy", "refused", "server_error", "timeout", "no_answer", "cut", "bad_answer", "bad_value", "error"]


Blame = Literal["record", "outage", "setup"]


class Failure(TypedDict):
    record: int
    seed_row: int | None
    column: str
    cause: Cause
    message: str
    blame: Blame
    reads_generated: bool


class FailedEvent(TypedDict):
    event: Literal["failed"]
    failure: Failure


class Traffic(TypedDict):
    open: int
    held: int
    answers: int
    tokens: int
    answer_millis: int
    refusals: int
    timeouts: int


class Pace(TypedDict):
    cpu_millis: int
    row_bytes: int
    unfinished: int
    traffic: dict[str, Traffic]
    shares: dict[str, int]


class _OptionalUsageColumnsItem(TypedDict, total=False):
    trimmed: int


class UsageColumnsItem(_OptionalUsageColumnsItem):
    column: str
    answers: int
    cut: int
    empty: int
    repeated: int


class Usage(TypedDict):
    requests: int
    prompt_tokens: int
    output_tokens: int
    columns: list[UsageColumnsItem]


class Judged(TypedDict):
    alias: str
    replica: int
    good: int
    bad: int


class CountedEvent(TypedDict):
    event: Literal["counted"]
    pace: Pace
    usage: Usage
    replicas: list[Judged]
    has_passed_test: bool


class FilteredGroup(TypedDict):
    rule: str
    records: str
    columns: list[str]
    file: str


class AnswerSize(TypedDict):
    record: int
    column: str
    prompt_tokens: int
    output_tokens: int
    is_cut: bool


class FinishedEvent(TypedDict):
    event: Literal["finished"]
    rows: WrittenRows | None
    filtered: list[FilteredGroup]
    pending_processors: list[str]
    answers: list[AnswerSize]


FromWorker = FaultEvent | ProgressEvent | VariablesEvent | SurveyedEvent | RuledEvent | TextsEvent | ReadyEvent | MadeEvent | SavedEvent | FailedEvent | CountedEvent | FinishedEvent
