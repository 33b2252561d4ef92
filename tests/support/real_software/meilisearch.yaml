# Written for these tests, because Meilisearch 1.5 comes with no description of its API. It covers only a part.
openapi: 3.0.3
info: {title: Meilisearch, version: 1.5.1}
security: [{key: []}]
paths:
  /indexes:
    get:
      operationId: listIndexes
      summary: List indexes
      parameters: [$ref: "#/components/parameters/offset", $ref: "#/components/parameters/limit"]
      responses: {"200": {$ref: "#/components/responses/Page"}}
    post:
      operationId: createIndex
      summary: Create an index
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [uid], properties: {uid: {type: string}, primaryKey: {type: string}}}
      responses: {"202": {$ref: "#/components/responses/Enqueued"}}
  /indexes/{indexUid}:
    parameters: [$ref: "#/components/parameters/indexUid"]
    get:
      operationId: getIndex
      summary: Get an index
      responses: {"200": {$ref: "#/components/responses/Object"}}
    delete:
      operationId: deleteIndex
      summary: Delete an index
      responses: {"202": {$ref: "#/components/responses/Enqueued"}}
  /indexes/{indexUid}/stats:
    parameters: [$ref: "#/components/parameters/indexUid"]
    get:
      operationId: getIndexStats
      summary: Get an index's number of documents and its fields
      responses: {"200": {$ref: "#/components/responses/Object"}}
  /indexes/{indexUid}/documents:
    parameters: [$ref: "#/components/parameters/indexUid"]
    get:
      operationId: listDocuments
      summary: List documents
      parameters:
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
        - {name: fields, in: query, description: "Attributes to return, separated by commas", schema: {type: string}}
        - {name: filter, in: query, description: A filter expression, schema: {type: string}}
      responses: {"200": {$ref: "#/components/responses/Page"}}
    post:
      operationId: addDocuments
      summary: Add or replace documents
      parameters: [{name: primaryKey, in: query, schema: {type: string}}]
      requestBody: {$ref: "#/components/requestBodies/Documents"}
      responses: {"202": {$ref: "#/components/responses/Enqueued"}}
    put:
      operationId: updateDocuments
      summary: Add or update documents
      parameters: [{name: primaryKey, in: query, schema: {type: string}}]
      requestBody: {$ref: "#/components/requestBodies/Documents"}
      responses: {"202": {$ref: "#/components/responses/Enqueued"}}
  /indexes/{indexUid}/documents/{documentId}:
    parameters:
      - $ref: "#/components/parameters/indexUid"
      - {name: documentId, in: path, required: true, schema: {type: string}}
    get:
      operationId: getDocument
      summary: Get a document
      responses: {"200": {$ref: "#/components/responses/Object"}}
    delete:
      operationId: deleteDocument
      summary: Delete a document
      responses: {"202": {$ref: "#/components/responses/Enqueued"}}
  /indexes/{indexUid}/search:
    parameters: [$ref: "#/components/parameters/indexUid"]
    post:
      operationId: search
      summary: Search an index
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                q: {type: string, description: The words to look for}
                filter: {type: string, description: "A filter expression, such as `size > 3 AND kind = box`"}
                sort: {type: array, items: {type: string}, description: "Such as `size:desc`"}
                facets: {type: array, items: {type: string}, description: Attributes whose values to count}
                attributesToRetrieve: {type: array, items: {type: string}}
                offset: {type: integer, default: 0}
                limit: {type: integer, default: 20}
      responses:
        "200":
          description: The matches
          content:
            application/json:
              schema:
                type: object
                properties:
                  hits: {type: array, items: {type: object}}
                  offset: {type: integer}
                  limit: {type: integer}
                  estimatedTotalHits: {type: integer}
                  facetDistribution: {type: object}
  /indexes/{indexUid}/settings:
    parameters: [$ref: "#/components/parameters/indexUid"]
    get:
      operationId: getSettings
      summary: Get an index's settings
      responses: {"200": {$ref: "#/components/responses/Object"}}
    patch:
      operationId: updateSettings
      summary: Update an index's settings
      description: Each setting that is given replaces its old value.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                filterableAttributes: {type: array, items: {type: string}}
                sortableAttributes: {type: array, items: {type: string}}
                searchableAttributes: {type: array, items: {type: string}}
                displayedAttributes: {type: array, items: {type: string}}
                rankingRules: {type: array, items: {type: string}}
                stopWords: {type: array, items: {type: string}}
                synonyms: {type: object, additionalProperties: {type: array, items: {type: string}}}
      responses: {"202": {$ref: "#/components/responses/Enqueued"}}
  /tasks:
    get:
      operationId: listTasks
      summary: List tasks, newest first
      parameters:
        - $ref: "#/components/parameters/limit"
        - {name: from, in: query, description: The uid of the first task to return, schema: {type: integer}}
        - {name: statuses, in: query, description: "Of enqueued, processing, succeeded, failed and canceled, separated by commas", schema: {type: string}}
        - {name: types, in: query, description: Separated by commas, schema: {type: string}}
        - {name: indexUids, in: query, description: Separated by commas, schema: {type: string}}
      responses:
        "200":
          description: A page of tasks
          content:
            application/json:
              schema:
                type: object
                properties:
                  results: {type: array, items: {$ref: "#/components/schemas/Task"}}
                  total: {type: integer}
                  limit: {type: integer}
                  from: {type: integer, nullable: true}
                  next: {type: integer, nullable: true, description: The `from` of the next page}
  /tasks/{taskUid}:
    get:
      operationId: getTask
      summary: Get a task
      parameters: [{name: taskUid, in: path, required: true, schema: {type: integer}}]
      responses:
        "200": {description: The task, content: {application/json: {schema: {$ref: "#/components/schemas/Task"}}}}
components:
  securitySchemes:
    key: {type: http, scheme: bearer}
  parameters:
    indexUid: {name: indexUid, in: path, required: true, schema: {type: string}}
    offset: {name: offset, in: query, schema: {type: integer, default: 0}}
    limit: {name: limit, in: query, schema: {type: integer, default: 20}}
  requestBodies:
    Documents:
      required: true
      content: {application/json: {schema: {type: array, items: {type: object}}}}
  responses:
    Object: {description: OK, content: {application/json: {schema: {type: object}}}}
    Page:
      description: A page of results
      content:
        application/json:
          schema:
            type: object
            properties:
              results: {type: array, items: {type: object}}
              offset: {type: integer}
              limit: {type: integer}
              total: {type: integer}
    Enqueued:
      description: The task that will do the work
      content:
        application/json:
          schema:
            type: object
            properties: {taskUid: {type: integer}, indexUid: {type: string}, status: {type: string}}
  schemas:
    Task:
      type: object
      properties:
        uid: {type: integer}
        indexUid: {type: string, nullable: true}
        status: {type: string, enum: [enqueued, processing, succeeded, failed, canceled]}
        type: {type: string}
        details: {type: object}
        error: {type: object, nullable: true}
        finishedAt: {type: string, nullable: true}
