openapi: 3.1.0
info:
  title: Stackyard
  version: 0.1.0
  summary: Runs assembly, bytecode and Lox programs, counted and sandboxed.
  description: >
    A request body is read as JSON whatever its content type. An optional field that is null counts
    as absent, and an unknown field is refused. Every GET route also answers HEAD.
  license:
    name: MIT
    identifier: MIT
servers:
  - url: http://127.0.0.1:8080
paths:
  /v1/run:
    post:
      operationId: run
      summary: Compile a program and run it in a fresh VM
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RunRequest"}
            example:
              language: assembly
              source: "ICONST 10\nICONST 20\nIADD\nPRINT\nHALT"
      responses:
        "200":
          description: The program ended, in whatever way.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/RunResult"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/Busy"}
        "503": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Refused"}
  /v1/compile:
    post:
      operationId: compile
      summary: Compile and verify a program without running it
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/CompileRequest"}
            example:
              language: assembly
              source: "ICONST 1\nPRINT"
      responses:
        "200":
          description: The module, or the program's errors.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/CompileResult"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/Busy"}
        "503": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Refused"}
  /v1/info:
    get:
      operationId: info
      summary: The version, languages, defaults and ceilings
      responses:
        "200":
          description: This server's settings.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Info"}
        default: {$ref: "#/components/responses/Refused"}
  /openapi.yaml:
    get:
      operationId: openapi
      summary: This document
      responses:
        "200":
          description: This document.
          content:
            application/yaml:
              schema: {type: string}
        default: {$ref: "#/components/responses/Refused"}
  /healthz:
    get:
      operationId: health
      summary: Whether the server is alive
      responses:
        "200": {$ref: "#/components/responses/Healthy"}
        default: {$ref: "#/components/responses/Refused"}
  /readyz:
    get:
      operationId: readiness
      summary: Whether the server takes jobs
      responses:
        "200": {$ref: "#/components/responses/Healthy"}
        "503": {$ref: "#/components/responses/Busy"}
        default: {$ref: "#/components/responses/Refused"}
components:
  responses:
    Healthy:
      description: It is.
      content:
        application/json:
          schema:
            type: object
            required: [status]
            properties:
              status: {type: string, enum: [ok]}
    BadRequest:
      description: The body is not JSON, or a field is missing, unknown or out of range.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    TooLarge:
      description: The body, its number of JSON values or the source is over its limit.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Busy:
      description: The queue or the memory budget is full, or the server is stopping.
      headers:
        Retry-After:
          description: Seconds to wait before trying again.
          required: true
          schema: {type: integer}
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
    Refused:
      description: The request is not valid HTTP, is too slow, or has too large a head.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}
  schemas:
    Count:
      type: integer
      format: int64
      minimum: 0
    Language:
      type: string
      enum: [assembly, lox, bytecode]
    Status:
      type: string
      enum:
        - ok
        - compile_error
        - invalid_bytecode
        - runtime_error
        - instruction_limit
        - heap_limit
        - stack_limit
        - output_limit
        - time_limit
        - cancelled
        - internal_error
    Source:
      type: string
      description: >
        The program: at most 4 MiB of text, or for bytecode a module of at most 23 MiB in base64.
        Required unless source_base64 is given.
    SourceBase64:
      type: string
      contentEncoding: base64
      description: In place of source, for text that is not UTF-8.
    Limits:
      type: object
      description: /v1/info gives this server's defaults and ceilings.
      additionalProperties: false
      properties:
        instructions: {$ref: "#/components/schemas/Count"}
        heap_bytes: {$ref: "#/components/schemas/Count"}
        call_depth: {$ref: "#/components/schemas/Count"}
        output_bytes: {$ref: "#/components/schemas/Count"}
        time_ms: {$ref: "#/components/schemas/Count"}
    GcSettings:
      type: object
      additionalProperties: false
      properties:
        young_bytes:
          type: integer
          format: int64
          minimum: 1
          description: The nursery's size, up to the heap's ceiling. A tiny one is raised.
        promote_age:
          type: integer
          minimum: 1
          maximum: 255
          description: Collections that an object survives before it is old.
        events:
          type: boolean
          description: Whether the result lists each collection.
    RunRequest:
      type: object
      required: [language]
      additionalProperties: false
      properties:
        language: {$ref: "#/components/schemas/Language"}
        source: {$ref: "#/components/schemas/Source"}
        source_base64: {$ref: "#/components/schemas/SourceBase64"}
        stdin: {type: string}
        stdin_base64:
          type: string
          contentEncoding: base64
          description: In place of stdin, for input that is not UTF-8.
        limits: {$ref: "#/components/schemas/Limits"}
        seed: {$ref: "#/components/schemas/Count"}
        gc: {$ref: "#/components/schemas/GcSettings"}
    CompileRequest:
      type: object
      required: [language]
      additionalProperties: false
      properties:
        language: {$ref: "#/components/schemas/Language"}
        source: {$ref: "#/components/schemas/Source"}
        source_base64: {$ref: "#/components/schemas/SourceBase64"}
    Call:
      type: object
      required: [function, line, column]
      properties:
        function: {type: string}
        line: {$ref: "#/components/schemas/Count"}
        column: {$ref: "#/components/schemas/Count"}
    ProgramError:
      type: object
      description: Lines and columns count from 1, and are 0 for an error with no place in a source.
      required: [message, line, column, trace]
      properties:
        message: {type: string}
        line: {$ref: "#/components/schemas/Count"}
        column: {$ref: "#/components/schemas/Count"}
        trace:
          type: array
          description: The calls in progress, innermost first.
          items: {$ref: "#/components/schemas/Call"}
        trace_omitted:
          $ref: "#/components/schemas/Count"
          description: Calls left out just before the last one. Absent when none are.
    Stats:
      type: object
      required:
        [instructions, cost_model, peak_heap_bytes, max_call_depth, compile_us, run_us, queue_us]
      properties:
        instructions: {$ref: "#/components/schemas/Count"}
        cost_model: {$ref: "#/components/schemas/Count"}
        peak_heap_bytes: {$ref: "#/components/schemas/Count"}
        max_call_depth: {$ref: "#/components/schemas/Count"}
        compile_us: {$ref: "#/components/schemas/Count"}
        run_us: {$ref: "#/components/schemas/Count"}
        queue_us: {$ref: "#/components/schemas/Count"}
    GcEvent:
      type: object
      required:
        - kind
        - instruction
        - young_bytes_before
        - old_bytes_before
        - young_bytes_after
        - old_bytes_after
        - freed_objects
        - promoted_objects
        - pause_us
      properties:
        kind: {type: string, enum: [minor, major]}
        instruction: {$ref: "#/components/schemas/Count"}
        young_bytes_before: {$ref: "#/components/schemas/Count"}
        old_bytes_before: {$ref: "#/components/schemas/Count"}
        young_bytes_after: {$ref: "#/components/schemas/Count"}
        old_bytes_after: {$ref: "#/components/schemas/Count"}
        freed_objects: {$ref: "#/components/schemas/Count"}
        promoted_objects: {$ref: "#/components/schemas/Count"}
        pause_us: {$ref: "#/components/schemas/Count"}
    GcReport:
      type: object
      required:
        - minor_collections
        - major_collections
        - allocated_bytes
        - allocated_objects
        - freed_bytes
        - freed_objects
        - promoted_objects
        - live_bytes
        - total_pause_us
        - max_pause_us
        - events
      properties:
        minor_collections: {$ref: "#/components/schemas/Count"}
        major_collections: {$ref: "#/components/schemas/Count"}
        allocated_bytes: {$ref: "#/components/schemas/Count"}
        allocated_objects: {$ref: "#/components/schemas/Count"}
        freed_bytes: {$ref: "#/components/schemas/Count"}
        freed_objects: {$ref: "#/components/schemas/Count"}
        promoted_objects: {$ref: "#/components/schemas/Count"}
        live_bytes: {$ref: "#/components/schemas/Count"}
        total_pause_us: {$ref: "#/components/schemas/Count"}
        max_pause_us: {$ref: "#/components/schemas/Count"}
        events:
          type: array
          description: Empty unless the request asked for events.
          items: {$ref: "#/components/schemas/GcEvent"}
        events_omitted:
          $ref: "#/components/schemas/Count"
          description: Collections after the last one listed. Absent when there are none.
    RunResult:
      type: object
      required: [status, stdout, stderr, exit_code, errors, stats, gc]
      properties:
        status: {$ref: "#/components/schemas/Status"}
        stdout:
          type: string
          description: Bytes that are not UTF-8 are shown as U+FFFD.
        stdout_base64:
          type: string
          contentEncoding: base64
          description: The exact bytes, present only when they are not UTF-8.
        stderr: {type: string}
        stderr_base64: {type: string, contentEncoding: base64}
        exit_code:
          type: integer
          description: 0 or the program's own; 65 if it does not compile or verify; otherwise 70.
        errors:
          type: array
          items: {$ref: "#/components/schemas/ProgramError"}
        errors_omitted:
          $ref: "#/components/schemas/Count"
          description: Errors after the first 100. Absent when there are none.
        stats: {$ref: "#/components/schemas/Stats"}
        gc: {$ref: "#/components/schemas/GcReport"}
    CompileResult:
      type: object
      description: The last three fields are empty unless the status is ok.
      required: [status, errors, bytecode, assembly, source_lines]
      properties:
        status: {$ref: "#/components/schemas/Status"}
        errors:
          type: array
          items: {$ref: "#/components/schemas/ProgramError"}
        errors_omitted: {$ref: "#/components/schemas/Count"}
        bytecode: {type: string, contentEncoding: base64}
        assembly: {type: string}
        source_lines:
          type: array
          description: For each line of assembly, the source line of its instruction, or 0.
          items: {$ref: "#/components/schemas/Count"}
    Info:
      type: object
      required: [name, version, cost_model, languages, workers, limits, gc, maximums]
      properties:
        name: {type: string}
        version: {type: string}
        cost_model: {$ref: "#/components/schemas/Count"}
        languages:
          type: array
          items: {$ref: "#/components/schemas/Language"}
        workers: {$ref: "#/components/schemas/Count"}
        limits:
          type: object
          required: [default, ceiling, ceiling_without_token]
          properties:
            default: {$ref: "#/components/schemas/Limits"}
            ceiling: {$ref: "#/components/schemas/Limits"}
            ceiling_without_token: {$ref: "#/components/schemas/Limits"}
        gc: {$ref: "#/components/schemas/GcSettings"}
        maximums:
          type: object
          required: [source_bytes, bytecode_bytes, body_bytes, json_values, nesting, gc_events]
          additionalProperties: {$ref: "#/components/schemas/Count"}
    Problem:
      type: object
      description: RFC 9457. The detail names the field at fault.
      required: [type, title, status, detail]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer, minimum: 400, maximum: 599}
        detail: {type: string}
