openapi: 3.0.3
info:
  title: stocklock
  version: "1"
  description: |
    stocklock is the service that a shop calls to hold stock. It holds a cart of many products whole or not at all,
    never oversells, and answers 200 or 201 only after the database has committed.

    - JSON is in `snake_case`, and times are RFC 3339 in UTC. An unknown field is refused by name.
    - Lists answer `{"items": [...], "next": "cursor"}`. Pass `next` as `after` for the next page.
    - **Ids make retries safe.** Pick an `id`, or send `Idempotency-Key`. The same id with the same request answers 200
      with the record as it is now, and changes nothing. With another request it is `id_conflict`. A refused request
      stores nothing and leaves its id free.
    - Errors are RFC 9457 problems, with a `code` to branch on and a `detail` that says what to do.
    - A body is at most 8 MiB, and a stock file at most 256 MiB.
    - In a path, percent-encode a SKU or id as one segment: `A/B` is `A%2FB`, and `..` is `%2E%2E`.
    - On a server with an admin key, `x-role` is the least role that a call needs: `public`, `read`, `shop` or `admin`.
servers:
  - url: /
security:
  - key: []
  - {}
tags:
  - {name: Carts, description: A short hold while the buyer shops. A cart and an order are one record at two stages.}
  - {name: Orders, description: "Holds that wait for payment, and what became of them."}
  - {name: Stock, description: "Counts for each product and location, their history, and kits."}
  - {name: Files, description: Stock in and out as CSV or xlsx.}
  - {name: Locks, description: "Fenced locks on products, as for a stock count."}
  - {name: Events, description: The gap-free feed and its webhooks.}
  - {name: Sales, description: Flash sales.}
  - {name: Keys, description: Who may call what.}
  - {name: Operation, description: "Health, metrics, audit and backup."}

paths:
  /v1/carts:
    post:
      operationId: createCart
      tags: [Carts]
      x-role: shop
      summary: Hold a cart
      description: Moves every line from `available` to `pre` for 10 minutes, or holds nothing.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/LockToken"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CartRequest"}}}
      responses:
        "201":
          description: The cart is held.
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
        "200":
          description: A retry. This is the record as it is now, so check `status`.
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/UnknownSKU"}
        "423": {$ref: "#/components/responses/ProductLocked"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/carts/{id}:
    parameters:
      - $ref: "#/components/parameters/PathID"
    get:
      operationId: getCart
      tags: [Carts]
      x-role: read
      summary: Read a cart
      responses:
        "200":
          description: The cart, or the order that it has become.
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: cancelCart
      tags: [Carts]
      x-role: shop
      summary: Cancel a cart
      description: Frees the hold. A second call changes nothing. After checkout it is `invalid_state`; cancel the order instead.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/LockToken"
      responses:
        "200":
          description: The cancelled cart.
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/carts/{id}/items:
    parameters:
      - $ref: "#/components/parameters/PathID"
    put:
      operationId: setCartItems
      tags: [Carts]
      x-role: shop
      summary: Replace a cart's lines
      description: Moves only the difference and keeps the deadline. A refusal leaves the old hold as it was.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/LockToken"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CartItemsRequest"}}}
      responses:
        "200":
          description: The cart with its new lines.
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/UnknownSKU"}
        "423": {$ref: "#/components/responses/ProductLocked"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/carts/{id}/checkout:
    parameters:
      - $ref: "#/components/parameters/PathID"
    post:
      operationId: checkoutCart
      tags: [Carts]
      x-role: shop
      summary: Turn a cart into an order
      description: Moves the units from `pre` to `locked` for 30 minutes. A second call changes nothing.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/LockToken"
      requestBody:
        required: false
        content: {application/json: {schema: {$ref: "#/components/schemas/CheckoutRequest"}}}
      responses:
        "200":
          description: The order.
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/orders:
    post:
      operationId: createOrder
      tags: [Orders]
      x-role: shop
      summary: Place an order
      description: |
        Moves every line from `available` to `locked` for 30 minutes, or straight to `sold` with `paid: true`, or holds nothing.
        A line with no `location` is filled from one location if one can, and otherwise split by location name.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/LockToken"
        - $ref: "#/components/parameters/Prefer"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/OrderRequest"}}}
      responses:
        "201":
          description: The order is held.
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
        "200":
          description: A retry. This is the record as it is now, so check `status`.
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
        "202":
          description: The order is `queued` and holds no stock yet. Read it to learn the outcome.
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/UnknownSKU"}
        "423": {$ref: "#/components/responses/ProductLocked"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
    get:
      operationId: listOrders
      tags: [Orders]
      x-role: read
      summary: List carts and orders
      parameters:
        - {name: status, in: query, description: Only those in this state., schema: {$ref: "#/components/schemas/OrderStatus"}}
        - {name: sku, in: query, description: "Only those that name this product, also as a kit's component.", schema: {type: string}}
        - {name: customer, in: query, description: Only this customer's., schema: {type: string}}
        - $ref: "#/components/parameters/SortOrder"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: One page, by time of creation. With no filter but a `status` of `cart` or `locked`, it is by deadline.
          content: {application/json: {schema: {$ref: "#/components/schemas/OrderList"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/orders/{id}:
    parameters:
      - $ref: "#/components/parameters/PathID"
    get:
      operationId: getOrder
      tags: [Orders]
      x-role: read
      summary: Read an order
      responses:
        "200":
          description: The order or cart.
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/orders/{id}/timeline:
    parameters:
      - $ref: "#/components/parameters/PathID"
    get:
      operationId: getOrderTimeline
      tags: [Orders]
      x-role: read
      summary: Read what happened to an order
      responses:
        "200":
          description: Every step, oldest first.
          content: {application/json: {schema: {$ref: "#/components/schemas/Timeline"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/orders/{id}/pay:
    parameters:
      - $ref: "#/components/parameters/PathID"
    post:
      operationId: payOrder
      tags: [Orders]
      x-role: shop
      summary: Pay an order, or part of it
      description: |
        Moves the units from `locked` to `sold`. A second call changes nothing. If any unit has expired the answer is
        `order_expired`, unless `reacquire: true` can take it anew. A cart that is not checked out, or a cancelled order, is `invalid_state`.

        With `items` it pays part, and needs an `id` or an `Idempotency-Key`. The order stays `locked` until nothing is left to pay.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/LockToken"
      requestBody:
        required: false
        content: {application/json: {schema: {$ref: "#/components/schemas/PayRequest"}}}
      responses:
        "200":
          description: The order.
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/UnknownSKU"}
        "423": {$ref: "#/components/responses/ProductLocked"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/orders/{id}/cancel:
    parameters:
      - $ref: "#/components/parameters/PathID"
    post:
      operationId: cancelOrder
      tags: [Orders]
      x-role: shop
      summary: Cancel an order
      description: |
        Frees what is unpaid, and is final, also for an expired order. A second call changes nothing.
        A partly paid order ends `paid`. A fully paid one is `invalid_state`; refund it instead.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/LockToken"
      responses:
        "200":
          description: The order.
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/orders/{id}/extend:
    parameters:
      - $ref: "#/components/parameters/PathID"
    post:
      operationId: extendOrder
      tags: [Orders]
      x-role: shop
      summary: Give a hold more time
      description: Moves a live deadline to now + `ttl_seconds`, and never earlier.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/LockToken"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ExtendRequest"}}}
      responses:
        "200":
          description: The order or cart.
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/orders/{id}/refunds:
    parameters:
      - $ref: "#/components/parameters/PathID"
    post:
      operationId: refundOrder
      tags: [Orders]
      x-role: shop
      summary: Refund paid units
      description: Needs an `id` or an `Idempotency-Key`. More than is paid and not yet refunded is `invalid_state`.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/LockToken"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/RefundRequest"}}}
      responses:
        "200":
          description: The order.
          content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/UnknownSKU"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/batch:
    post:
      operationId: createBatch
      tags: [Orders]
      x-role: shop
      summary: Place many orders
      description: Creates each order on its own, so one refusal harms no other.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/LockToken"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/BatchRequest"}}}
      responses:
        "200":
          description: A result for each order, in the order sent.
          content: {application/json: {schema: {$ref: "#/components/schemas/BatchResponse"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/stock:
    get:
      operationId: listStock
      tags: [Stock]
      x-role: read
      summary: List products
      parameters:
        - {name: q, in: query, description: Only SKUs that contain this text., schema: {type: string}}
        - {name: low, in: query, description: Only products whose `available` is at or below their `low_stock`., schema: {type: boolean}}
        - {name: location, in: query, description: Only products kept at this location., schema: {type: string}}
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: One page, by SKU.
          content: {application/json: {schema: {$ref: "#/components/schemas/StockList"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
    put:
      operationId: setStockBulk
      tags: [Stock]
      x-role: admin
      summary: Set many products
      description: Sets all of them or none.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/LockToken"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/BulkStockRequest"}}}
      responses:
        "200":
          description: The products as they are now.
          content: {application/json: {schema: {$ref: "#/components/schemas/StockList"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "423": {$ref: "#/components/responses/ProductLocked"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/stock/{sku}:
    parameters:
      - $ref: "#/components/parameters/PathSKU"
    get:
      operationId: getStock
      tags: [Stock]
      x-role: read
      summary: Read a product
      responses:
        "200":
          description: The product's counts.
          content: {application/json: {schema: {$ref: "#/components/schemas/Stock"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
    put:
      operationId: setStock
      tags: [Stock]
      x-role: admin
      summary: Create or update a product
      description: |
        Holds are kept, and a field left out stays as it is. A count below what is held is accepted: `available` goes
        negative, nothing more is sold, and a `stock.short` event says so.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/LockToken"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/StockRequest"}}}
      responses:
        "200":
          description: The product as it is now.
          content: {application/json: {schema: {$ref: "#/components/schemas/Stock"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "423": {$ref: "#/components/responses/ProductLocked"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: retireStock
      tags: [Stock]
      x-role: admin
      summary: Retire a product
      description: Its history stays. While anything holds the product the answer is `invalid_state`.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/LockToken"
      responses:
        "204": {description: The product is retired.}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "423": {$ref: "#/components/responses/ProductLocked"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/stock/{sku}/adjustments:
    parameters:
      - $ref: "#/components/parameters/PathSKU"
    post:
      operationId: adjustStock
      tags: [Stock]
      x-role: admin
      summary: Record a delivery, a loss or a transfer
      description: Needs an `id` or an `Idempotency-Key`.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/LockToken"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/AdjustmentRequest"}}}
      responses:
        "200":
          description: The product as it is now.
          content: {application/json: {schema: {$ref: "#/components/schemas/Stock"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/UnknownSKU"}
        "423": {$ref: "#/components/responses/ProductLocked"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/stock/{sku}/movements:
    parameters:
      - $ref: "#/components/parameters/PathSKU"
    get:
      operationId: listMovements
      tags: [Stock]
      x-role: read
      summary: List a product's changes
      parameters:
        - $ref: "#/components/parameters/SortOrder"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: One page, in commit order.
          content: {application/json: {schema: {$ref: "#/components/schemas/MovementList"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "410": {$ref: "#/components/responses/CursorExpired"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/bundles/{sku}:
    parameters:
      - $ref: "#/components/parameters/PathSKU"
    get:
      operationId: getBundle
      tags: [Stock]
      x-role: read
      summary: Read a kit
      responses:
        "200":
          description: The recipe, and how many kits the components make.
          content: {application/json: {schema: {$ref: "#/components/schemas/Bundle"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
    put:
      operationId: setBundle
      tags: [Stock]
      x-role: admin
      summary: Create or change a kit
      description: A kit draws on its components. An order keeps the recipe that it was placed with. A kit inside itself is refused.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/LockToken"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/BundleRequest"}}}
      responses:
        "200":
          description: The kit.
          content: {application/json: {schema: {$ref: "#/components/schemas/Bundle"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/UnknownSKU"}
        "423": {$ref: "#/components/responses/ProductLocked"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: deleteBundle
      tags: [Stock]
      x-role: admin
      summary: Delete a kit
      description: Its components, and orders that were placed with it, stay as they are.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/LockToken"
      responses:
        "204": {description: The kit is deleted.}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "423": {$ref: "#/components/responses/ProductLocked"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/availability:
    get:
      operationId: getAvailability
      tags: [Stock]
      x-role: read
      summary: Read what can be sold
      description: For product pages. It covers kits too, and an unknown SKU has none. Where there is a Redis it answers from there, at most a second behind.
      parameters:
        - name: sku
          in: query
          required: true
          description: Repeat it for each product.
          schema: {type: array, minItems: 1, maxItems: 1000, items: {type: string}}
      responses:
        "200":
          description: The counts, in the order asked.
          content: {application/json: {schema: {$ref: "#/components/schemas/AvailabilityList"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/import:
    post:
      operationId: importStock
      tags: [Files]
      x-role: admin
      summary: Import a stock file
      description: |
        The body is the file itself, under any content type: CSV or xlsx, in the plain, Shopify, Magento or WooCommerce layout,
        of at most a million rows and 256 MiB. The whole file is checked before anything changes, and bad rows are reported
        together in the problem's `rows`. Open holds survive. To run an interrupted import again, send the same `as_of`.

        With `Accept: application/x-ndjson` the answer is one `ImportProgress` a line. Its last line has `result` or `error`.
      parameters:
        - {name: dry_run, in: query, description: Show the changes and make none., schema: {type: boolean}}
        - name: as_of
          in: query
          description: When the stock was counted. Sales, refunds and adjustments since then are applied on top. The default is the import's start.
          x-go-type-skip-optional-pointer: false
          schema: {type: string, format: date-time}
        - {name: location, in: query, description: The location of rows that name none., schema: {type: string}}
        - {name: encoding, in: query, description: "A CSV file's encoding, if it is not UTF-8 and has no byte order mark.", schema: {type: string, example: windows-1252}}
        - {name: sheet, in: query, description: The sheet of a workbook to read., schema: {type: string}}
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/LockToken"
      requestBody:
        required: true
        content:
          "*/*":
            schema: {type: string, format: binary}
      responses:
        "200":
          description: What was done, or in a dry run what would be.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ImportResult"}
            application/x-ndjson:
              schema: {$ref: "#/components/schemas/ImportProgress"}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "423": {$ref: "#/components/responses/ProductLocked"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/export:
    get:
      operationId: exportStock
      tags: [Files]
      x-role: read
      summary: Export all stock
      description: Streams a file that the import reads back. Rows left as they were exported do not undo later sales.
      parameters:
        - {name: format, in: query, schema: {$ref: "#/components/schemas/ExportFormat"}}
      responses:
        "200":
          description: The file.
          content:
            text/csv:
              schema: {type: string, format: binary}
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
              schema: {type: string, format: binary}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/locks:
    get:
      operationId: listLocks
      tags: [Locks]
      x-role: read
      summary: List held products
      description: A row for each held product, the same from every node.
      parameters:
        - {name: sku, in: query, description: Only this product., schema: {type: string}}
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: One page, by SKU.
          content: {application/json: {schema: {$ref: "#/components/schemas/LockList"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: takeLock
      tags: [Locks]
      x-role: admin
      summary: Lock products
      description: |
        From this answer until release or expiry, no other hold or stock write on these products commits, unless it
        carries the `Lock-Token`. Checkout, pay, cancel, extend, refund and expiry go on.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/LockRequest"}}}
      responses:
        "201":
          description: The lock is held.
          content: {application/json: {schema: {$ref: "#/components/schemas/LockGrant"}}}
        "200":
          description: A retry of a request that was granted.
          content: {application/json: {schema: {$ref: "#/components/schemas/LockGrant"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/UnknownSKU"}
        "423": {$ref: "#/components/responses/ProductLocked"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/locks/{id}:
    parameters:
      - $ref: "#/components/parameters/PathID"
    delete:
      operationId: releaseLock
      tags: [Locks]
      x-role: admin
      summary: Release a lock
      description: Never touches a later holder's lock. Without the `Lock-Token` it is a forced release, which needs a `reason` and is recorded.
      parameters:
        - {name: reason, in: query, description: Why the release is forced., schema: {type: string}}
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/LockToken"
      responses:
        "204": {description: The lock is not held any more.}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/locks/{id}/renew:
    parameters:
      - $ref: "#/components/parameters/PathID"
    post:
      operationId: renewLock
      tags: [Locks]
      x-role: admin
      summary: Renew a lock
      description: A lock that has expired, or was released or superseded, is `lock_lost`.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/LockToken"
      requestBody:
        required: false
        content: {application/json: {schema: {$ref: "#/components/schemas/RenewRequest"}}}
      responses:
        "200":
          description: The lock with its new deadline.
          content: {application/json: {schema: {$ref: "#/components/schemas/LockGrant"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/events:
    get:
      operationId: listEvents
      tags: [Events]
      x-role: read
      summary: Read the event feed
      description: A reader that follows `next` from oldest to newest misses nothing, with any number of nodes.
      parameters:
        - {name: type, in: query, description: Only events of this type. Repeat it for several., schema: {type: array, items: {$ref: "#/components/schemas/EventType"}}}
        - {name: wait_seconds, in: query, description: How long to wait if there is no event yet., schema: {type: integer, format: int64, minimum: 0, maximum: 60, default: 0}}
        - $ref: "#/components/parameters/SortOrder"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: One page, which may be empty.
          content: {application/json: {schema: {$ref: "#/components/schemas/EventList"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "410": {$ref: "#/components/responses/CursorExpired"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/webhooks:
    get:
      operationId: listWebhooks
      tags: [Events]
      x-role: admin
      summary: List webhooks
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: The webhooks, without their secrets.
          content: {application/json: {schema: {$ref: "#/components/schemas/WebhookList"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: createWebhook
      tags: [Events]
      x-role: admin
      summary: Subscribe a URL to events
      description: Deliveries follow Standard Webhooks. They are signed, sent at least once and retried with backoff. Redirects are not followed.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/WebhookRequest"}}}
      responses:
        "201":
          description: The webhook with its `secret`.
          content: {application/json: {schema: {$ref: "#/components/schemas/Webhook"}}}
        "200":
          description: A retry.
          content: {application/json: {schema: {$ref: "#/components/schemas/Webhook"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/webhooks/{id}:
    parameters:
      - $ref: "#/components/parameters/PathID"
    get:
      operationId: getWebhook
      tags: [Events]
      x-role: admin
      summary: Read a webhook
      responses:
        "200":
          description: The webhook, without its secret.
          content: {application/json: {schema: {$ref: "#/components/schemas/Webhook"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: deleteWebhook
      tags: [Events]
      x-role: admin
      summary: Delete a webhook
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "204": {description: The webhook is deleted.}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/sales:
    get:
      operationId: listSales
      tags: [Sales]
      x-role: read
      summary: List flash sales
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: The sales.
          content: {application/json: {schema: {$ref: "#/components/schemas/SaleList"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: createSale
      tags: [Sales]
      x-role: admin
      summary: Set up a flash sale
      description: |
        Warms the counts into Redis, where there is one, and orders for these products pass its gate first. Outside the sale's
        times, and until it is deleted, everything that would take its products is `sale_not_open`. Existing holds can finish.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/LockToken"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/SaleRequest"}}}
      responses:
        "201":
          description: The sale.
          content: {application/json: {schema: {$ref: "#/components/schemas/Sale"}}}
        "200":
          description: A retry.
          content: {application/json: {schema: {$ref: "#/components/schemas/Sale"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/UnknownSKU"}
        "423": {$ref: "#/components/responses/ProductLocked"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/sales/{id}:
    parameters:
      - $ref: "#/components/parameters/PathID"
    get:
      operationId: getSale
      tags: [Sales]
      x-role: read
      summary: Read a sale's progress
      responses:
        "200":
          description: The sale.
          content: {application/json: {schema: {$ref: "#/components/schemas/Sale"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: deleteSale
      tags: [Sales]
      x-role: admin
      summary: End a sale
      description: Its products sell as usual again.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/LockToken"
      responses:
        "204": {description: The sale is deleted.}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "423": {$ref: "#/components/responses/ProductLocked"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/reconcile:
    post:
      operationId: reconcile
      tags: [Sales]
      x-role: admin
      summary: Check Redis against the database
      description: Repairs Redis and raises `cache.drift` for each difference.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "200":
          description: What was checked and repaired.
          content: {application/json: {schema: {$ref: "#/components/schemas/Reconciliation"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/keys:
    get:
      operationId: listKeys
      tags: [Keys]
      x-role: admin
      summary: List keys
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: The keys, without their secrets.
          content: {application/json: {schema: {$ref: "#/components/schemas/KeyList"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: createKey
      tags: [Keys]
      x-role: admin
      summary: Create a key
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/KeyRequest"}}}
      responses:
        "201":
          description: The key. Only its hash is stored, so keep `key` now.
          content: {application/json: {schema: {$ref: "#/components/schemas/Key"}}}
        "200":
          description: A retry.
          content: {application/json: {schema: {$ref: "#/components/schemas/Key"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/keys/{id}:
    parameters:
      - $ref: "#/components/parameters/PathID"
    get:
      operationId: getKey
      tags: [Keys]
      x-role: admin
      summary: Read a key
      responses:
        "200":
          description: The key, without its secret.
          content: {application/json: {schema: {$ref: "#/components/schemas/Key"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: deleteKey
      tags: [Keys]
      x-role: admin
      summary: Revoke a key
      description: Every node refuses it within seconds.
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "204": {description: The key is revoked.}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/me:
    get:
      operationId: getMe
      tags: [Keys]
      x-role: read
      summary: Read the caller's name and role
      responses:
        "200":
          description: Who the server takes the caller for.
          content: {application/json: {schema: {$ref: "#/components/schemas/Identity"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/status:
    get:
      operationId: getStatus
      tags: [Operation]
      x-role: read
      summary: Read the state of the service
      responses:
        "200":
          description: Nodes, stores, units and recent contention.
          content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/audit:
    get:
      operationId: getAudit
      tags: [Operation]
      x-role: read
      summary: Check that the books balance
      description: Compares the counters with the orders and the journal in one snapshot, so it is right under load too.
      responses:
        "200":
          description: The findings. Check `ok`.
          content: {application/json: {schema: {$ref: "#/components/schemas/Audit"}}}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /v1/backup:
    get:
      operationId: getBackup
      tags: [Operation]
      x-role: admin
      summary: Copy the embedded store
      description: Streams a consistent copy of the SQLite database while the server runs. On MySQL it is `invalid_state`; use MySQL's own tools.
      responses:
        "200":
          description: The database file.
          content:
            application/vnd.sqlite3:
              schema: {type: string, format: binary}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Conflict"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /healthz:
    get:
      operationId: getHealth
      tags: [Operation]
      x-role: public
      summary: Liveness probe
      security: []
      responses:
        "200":
          description: The process is alive.
          content: {application/json: {schema: {$ref: "#/components/schemas/Probe"}}}
        "403": {$ref: "#/components/responses/Forbidden"}
  /readyz:
    get:
      operationId: getReadiness
      tags: [Operation]
      x-role: public
      summary: Readiness probe
      security: []
      responses:
        "200":
          description: The node can take requests.
          content: {application/json: {schema: {$ref: "#/components/schemas/Probe"}}}
        "403": {$ref: "#/components/responses/Forbidden"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /metrics:
    get:
      operationId: getMetrics
      tags: [Operation]
      x-role: read
      summary: Read this node's Prometheus metrics
      responses:
        "200":
          description: The metrics in Prometheus's text format.
          content:
            text/plain:
              schema: {type: string}
        "400": {$ref: "#/components/responses/InvalidRequest"}
        "401": {$ref: "#/components/responses/Unauthenticated"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/InternalError"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /openapi.json:
    get:
      operationId: getOpenAPI
      tags: [Operation]
      x-role: public
      summary: Read this document
      security: []
      responses:
        "200":
          description: This document as JSON.
          content:
            application/json:
              schema: {type: object}
        "403": {$ref: "#/components/responses/Forbidden"}

components:
  securitySchemes:
    key:
      type: http
      scheme: bearer
      description: The admin key, or one from `POST /v1/keys`. A server with no admin key needs none, and serves loopback only.

  parameters:
    PathID:
      name: id
      in: path
      required: true
      schema: {type: string, minLength: 1, maxLength: 128}
    PathSKU:
      name: sku
      in: path
      required: true
      schema: {type: string, minLength: 1}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: Makes a retry act once. Where the body has an `id` and leaves it out, this takes its place.
      schema: {type: string, minLength: 1, maxLength: 128}
    LockToken:
      name: Lock-Token
      in: header
      description: The token of a lock that the caller holds. The write passes through that lock, or is `lock_lost`.
      schema: {type: integer, format: int64, minimum: 1, maximum: 9007199254740991}
    Prefer:
      name: Prefer
      in: header
      description: "`respond-async` asks for a 202 once Kafka has the order. Without both Kafka and Redis the answer is the usual 201."
      schema: {type: string, example: respond-async}
    Limit:
      name: limit
      in: query
      description: The most items on a page.
      x-go-type-skip-optional-pointer: false
      schema: {type: integer, format: int64, minimum: 1, maximum: 1000, default: 100}
    After:
      name: after
      in: query
      description: The `next` of the page before.
      schema: {type: string}
    SortOrder:
      name: sort
      in: query
      schema: {$ref: "#/components/schemas/Sort"}

  responses:
    InvalidRequest:
      description: "`invalid_request`: malformed or past a limit. It names the `field`, or the `rows` of a file."
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Unauthenticated:
      description: "`unauthenticated`: the key is missing, wrong or revoked."
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Forbidden:
      description: "`forbidden`: the key's role is too low, or a server with no admin key got a foreign `Host`, a cross-origin write or a forwarded request."
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    NotFound:
      description: "`not_found`."
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Conflict:
      description: "`insufficient_stock` with `shortages`, `id_conflict`, `version_conflict`, `limit_exceeded`, `sale_not_open`, `order_expired`, `invalid_state` with `state`, or `lock_lost`."
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    CursorExpired:
      description: "`cursor_expired`: what follows the cursor has been pruned. Start again without `after`."
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    TooLarge:
      description: "`too_large`: the body is over 8 MiB, or the file over 256 MiB."
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    UnknownSKU:
      description: "`unknown_sku`, with `skus`."
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    ProductLocked:
      description: "`product_locked`: still locked after the wait. It names the `holder`."
      headers:
        Retry-After: {description: Seconds to wait before a retry., schema: {type: integer}}
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    InternalError:
      description: "`internal`: a fault in the server, which its log describes."
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Unavailable:
      description: "`overloaded` or `unavailable`. A write may have committed, so retry with the same id."
      headers:
        Retry-After: {description: Seconds to wait before a retry., schema: {type: integer}}
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}

  schemas:
    SKU:
      type: string
      minLength: 1
      description: |
        A product's name, of at most 128 printable characters. It matches without regard to letter case,
        surrounding spaces or Unicode composition, and is shown as first spelled.
      example: MUG
    Location:
      type: string
      description: Where stock is kept. Locations match as SKUs do.
      example: default
    Customer:
      type: string
      maxLength: 128
      description: The buyer. An order for a product with a `per_customer` cap must name one.
    Metadata:
      type: object
      description: The shop's own data, of at most 4 KiB, stored and shown as it is.
      x-go-type: json.RawMessage
      x-go-type-import: {path: encoding/json}
      x-omitempty: false
    RequestID:
      type: string
      minLength: 1
      maxLength: 128
      description: Picked by the caller to make retries safe. Ids match exactly.
      x-omitempty: false
      x-omitzero: true
      x-go-type-skip-optional-pointer: false
    TTLSeconds:
      type: integer
      format: int64
      minimum: 1
      maximum: 2592000
      description: Seconds from now until the deadline, at most 30 days' worth.
      x-go-type-skip-optional-pointer: false
    Cursor:
      type: string
      description: Pass it as `after` for the next page. It is left out on the last page.
    Sort:
      type: string
      description: Which end of the list comes first. The default is `oldest`.
      enum: [oldest, newest]
    ExportFormat:
      type: string
      description: The kind of file. The default is `csv`.
      enum: [csv, xlsx]
    Role:
      type: string
      description: "`read` may read stock, orders, locks, events and metrics; `shop` may also change carts and orders; `admin` may do all."
      enum: [read, shop, admin]

    OrderStatus:
      type: string
      description: An order's state. Only an asynchronous order is `queued`, which allows no action, or `rejected`, which is final.
      enum: [cart, locked, paid, cancelled, expired, queued, rejected]
    Item:
      type: object
      description: A quantity of a product. Lines that name one product are summed, to at most 10⁹.
      additionalProperties: false
      required: [sku, quantity]
      properties:
        sku: {$ref: "#/components/schemas/SKU"}
        quantity: {type: integer, format: int64, minimum: 1, maximum: 1000000000, example: 2}
        location: {$ref: "#/components/schemas/Location"}
    Items:
      type: array
      minItems: 1
      maxItems: 5000
      items: {$ref: "#/components/schemas/Item"}
    CartRequest:
      type: object
      description: A new cart. With no `id` and no `Idempotency-Key`, the server picks an id.
      additionalProperties: false
      required: [items]
      properties:
        id: {$ref: "#/components/schemas/RequestID"}
        items: {$ref: "#/components/schemas/Items"}
        ttl_seconds: {$ref: "#/components/schemas/TTLSeconds"}
        customer: {$ref: "#/components/schemas/Customer"}
        metadata: {$ref: "#/components/schemas/Metadata"}
      example: {id: c-77, items: [{sku: MUG, quantity: 2}]}
    CartItemsRequest:
      type: object
      description: A cart's new lines.
      additionalProperties: false
      required: [items]
      properties:
        items: {$ref: "#/components/schemas/Items"}
        customer: {$ref: "#/components/schemas/Customer"}
      example: {items: [{sku: MUG, quantity: 3}]}
    CheckoutRequest:
      type: object
      description: A checkout. If `items` is given and differs from the cart's lines, the answer is `version_conflict`.
      additionalProperties: false
      properties:
        ttl_seconds: {$ref: "#/components/schemas/TTLSeconds"}
        customer: {$ref: "#/components/schemas/Customer"}
        items: {$ref: "#/components/schemas/Items"}
      example: {ttl_seconds: 900}
    OrderRequest:
      type: object
      description: A new order. With no `id` and no `Idempotency-Key`, the server picks an id.
      additionalProperties: false
      required: [items]
      properties:
        id: {$ref: "#/components/schemas/RequestID"}
        items: {$ref: "#/components/schemas/Items"}
        paid: {type: boolean, description: "Sell at once, with no hold."}
        ttl_seconds: {$ref: "#/components/schemas/TTLSeconds"}
        customer: {$ref: "#/components/schemas/Customer"}
        metadata: {$ref: "#/components/schemas/Metadata"}
      example: {id: o-1001, items: [{sku: MUG, quantity: 2}, {sku: TEA, quantity: 1}]}
    PayRequest:
      type: object
      description: A payment. Without `items` it pays all that is unpaid. `id` names a part payment within its order.
      additionalProperties: false
      properties:
        id: {$ref: "#/components/schemas/RequestID"}
        items: {$ref: "#/components/schemas/Items"}
        reacquire: {type: boolean, description: "Take expired units anew, if they are still there."}
      example: {reacquire: true}
    ExtendRequest:
      type: object
      description: A later deadline.
      additionalProperties: false
      required: [ttl_seconds]
      properties:
        ttl_seconds: {type: integer, format: int64, minimum: 1, maximum: 2592000, description: "Seconds from now, at most 30 days' worth.", x-go-type: "*int64"}
      example: {ttl_seconds: 600}
    RefundRequest:
      type: object
      description: A refund. `id` names it within its order.
      additionalProperties: false
      required: [items, restock]
      properties:
        id: {$ref: "#/components/schemas/RequestID"}
        items: {$ref: "#/components/schemas/Items"}
        restock:
          type: boolean
          description: True returns the units to `available`, at the line's `location` or else the last allocated. False lowers `sold` and `total`.
          x-go-type: "*bool"
      example: {id: r-1, items: [{sku: MUG, quantity: 1}], restock: true}
    BatchRequest:
      type: object
      description: Orders to create each on its own.
      additionalProperties: false
      required: [orders]
      properties:
        orders: {type: array, minItems: 1, maxItems: 1000, items: {$ref: "#/components/schemas/OrderRequest"}}
    BatchResponse:
      type: object
      description: The outcomes of a batch.
      additionalProperties: false
      required: [results]
      properties:
        results: {type: array, items: {$ref: "#/components/schemas/BatchResult"}}
    BatchResult:
      type: object
      description: "What one order would have been answered alone: a status with its `order` or its `error`."
      additionalProperties: false
      required: [status]
      properties:
        status: {type: integer, example: 201}
        order: {$ref: "#/components/schemas/Order"}
        error: {$ref: "#/components/schemas/Problem"}
    Order:
      type: object
      description: A cart or an order.
      additionalProperties: false
      required: [id, status, items, created_at, updated_at]
      properties:
        id: {type: string, example: o-1001}
        status: {$ref: "#/components/schemas/OrderStatus"}
        items: {type: array, items: {$ref: "#/components/schemas/Line"}}
        customer: {$ref: "#/components/schemas/Customer"}
        metadata: {$ref: "#/components/schemas/Metadata"}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
        expires_at: {type: string, format: date-time, description: When the hold ends or ended. It is left out once the order has finished without expiring.}
        error: {$ref: "#/components/schemas/Problem"}
      x-go-type-skip-optional-pointer: false
    Line:
      type: object
      description: One product of an order.
      additionalProperties: false
      required: [sku, quantity, paid, refunded, released, allocations]
      properties:
        sku: {$ref: "#/components/schemas/SKU"}
        location: {$ref: "#/components/schemas/Location"}
        quantity: {type: integer, format: int64, example: 2}
        paid: {type: integer, format: int64, description: "Units paid for, refunded ones included."}
        refunded: {type: integer, format: int64}
        released: {type: integer, format: int64, description: Units given back by a cancel or by expiry.}
        allocations: {type: array, description: Where the units come from., items: {$ref: "#/components/schemas/Allocation"}}
        components: {type: array, description: A kit's recipe as the order was placed., items: {$ref: "#/components/schemas/Component"}}
    Allocation:
      type: object
      description: The units that a line takes from one location.
      additionalProperties: false
      required: [location, quantity]
      properties:
        location: {$ref: "#/components/schemas/Location"}
        quantity: {type: integer, format: int64}
        sku: {type: string, description: "The component, if the line is a kit."}
    OrderList:
      type: object
      description: A page of carts and orders.
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Order"}}
        next: {$ref: "#/components/schemas/Cursor"}
    Timeline:
      type: object
      description: What happened to an order.
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/TimelineEntry"}}
    TimelineEntry:
      type: object
      description: One step of an order, with the state that it led to.
      additionalProperties: false
      required: [time, cause, status, actor]
      properties:
        time: {type: string, format: date-time}
        cause: {type: string}
        status: {$ref: "#/components/schemas/OrderStatus"}
        actor: {type: string}

    Stock:
      type: object
      description: A product's counts over all its locations. `total = available + pre + locked + sold`.
      additionalProperties: false
      required: [sku, total, on_hand, available, sellable, pre, locked, sold, floor, version, updated_at, locations]
      properties:
        sku: {$ref: "#/components/schemas/SKU"}
        total: {type: integer, format: int64, example: 100}
        on_hand: {type: integer, format: int64, description: "Unsold units: `available + pre + locked`.", example: 90}
        available: {type: integer, format: int64, description: Units that nothing holds., example: 85}
        sellable: {type: integer, format: int64, description: "What an order could take now, given the floor.", example: 85}
        pre: {type: integer, format: int64, description: Units in carts., example: 2}
        locked: {type: integer, format: int64, description: Units in unpaid orders., example: 3}
        sold: {type: integer, format: int64, example: 10}
        low_stock: {type: integer, format: int64, description: "The threshold of `stock.low`, if one is set.", example: 5, x-go-type-skip-optional-pointer: false}
        floor: {type: integer, format: int64, description: The lowest that orders may take `available` at a location., example: 0}
        per_customer: {type: integer, format: int64, description: "The most that one customer may hold and have bought, if there is a cap.", x-go-type-skip-optional-pointer: false}
        sale: {type: string, description: The id of the flash sale that the product is in.}
        version: {type: integer, format: int64, description: Grows with each change. Send it as `if_version`., example: 17}
        updated_at: {type: string, format: date-time}
        locations: {type: array, items: {$ref: "#/components/schemas/LocationStock"}}
    LocationStock:
      type: object
      description: A product's counts at one location.
      additionalProperties: false
      required: [location, total, on_hand, available, sellable, pre, locked, sold]
      properties:
        location: {$ref: "#/components/schemas/Location"}
        total: {type: integer, format: int64}
        on_hand: {type: integer, format: int64}
        available: {type: integer, format: int64}
        sellable: {type: integer, format: int64}
        pre: {type: integer, format: int64}
        locked: {type: integer, format: int64}
        sold: {type: integer, format: int64}
    StockList:
      type: object
      description: A page of products.
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Stock"}}
        next: {$ref: "#/components/schemas/Cursor"}
    StockRequest:
      type: object
      description: A count or new settings. With no `location` it means the product's only one (`default` if it is new), and is refused if it has several.
      additionalProperties: false
      properties:
        on_hand: {$ref: "#/components/schemas/OnHand"}
        committed: {$ref: "#/components/schemas/Committed"}
        as_of: {$ref: "#/components/schemas/AsOf"}
        location: {$ref: "#/components/schemas/Location"}
        low_stock: {$ref: "#/components/schemas/LowStock"}
        floor: {$ref: "#/components/schemas/Floor"}
        per_customer: {$ref: "#/components/schemas/PerCustomer"}
        if_version: {$ref: "#/components/schemas/IfVersion"}
      example: {on_hand: 100, low_stock: 5}
    BulkStockItem:
      type: object
      description: A `StockRequest` with its SKU.
      additionalProperties: false
      required: [sku]
      properties:
        sku: {$ref: "#/components/schemas/SKU"}
        on_hand: {$ref: "#/components/schemas/OnHand"}
        committed: {$ref: "#/components/schemas/Committed"}
        as_of: {$ref: "#/components/schemas/AsOf"}
        location: {$ref: "#/components/schemas/Location"}
        low_stock: {$ref: "#/components/schemas/LowStock"}
        floor: {$ref: "#/components/schemas/Floor"}
        per_customer: {$ref: "#/components/schemas/PerCustomer"}
        if_version: {$ref: "#/components/schemas/IfVersion"}
    BulkStockRequest:
      type: object
      description: Products to set together.
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, minItems: 1, maxItems: 10000, items: {$ref: "#/components/schemas/BulkStockItem"}}
      example: {items: [{sku: MUG, on_hand: 100}, {sku: TEA, on_hand: 40, location: Leeds}]}
    OnHand:
      type: integer
      format: int64
      minimum: -1000000000000
      maximum: 1000000000000
      description: The units counted, held ones included.
      x-go-type-skip-optional-pointer: false
    Committed:
      type: integer
      format: int64
      minimum: 0
      maximum: 1000000000000
      description: Counted units that are paid but still on the shelf. They are subtracted from `on_hand`.
      x-go-type-skip-optional-pointer: false
    AsOf:
      type: string
      format: date-time
      description: When the count was made. Sales, refunds and adjustments since then are applied on top.
      x-go-type-skip-optional-pointer: false
    LowStock:
      type: integer
      format: int64
      description: The threshold at or below which `available` raises `stock.low`.
      x-go-type-skip-optional-pointer: false
    Floor:
      type: integer
      format: int64
      minimum: -1000000000000
      maximum: 1000000000000
      description: The lowest that orders may take `available` at a location. Positive keeps safety stock, and negative allows backorders.
      x-go-type-skip-optional-pointer: false
    PerCustomer:
      type: integer
      format: int64
      minimum: 0
      description: The most that one customer may hold and have bought, across orders. 0 means no cap.
      x-go-type-skip-optional-pointer: false
    IfVersion:
      type: integer
      format: int64
      minimum: 0
      description: The `version` that the product must have. If it has another, the answer is `version_conflict`.
      x-go-type-skip-optional-pointer: false
    AdjustmentRequest:
      type: object
      description: A change by a number of units. `id` names it within its product.
      additionalProperties: false
      required: [delta]
      properties:
        id: {$ref: "#/components/schemas/RequestID"}
        delta: {type: integer, format: int64, minimum: -1000000000000, maximum: 1000000000000, description: "Positive for a delivery, negative for a loss."}
        reason: {type: string, description: Kept in the product's history.}
        location: {$ref: "#/components/schemas/Location"}
        to_location: {type: string, description: Moves `delta` available units from `location` to here in one step.}
      example: {id: delivery-381, delta: 24, reason: delivery}
    Counts:
      type: object
      description: Units in each state.
      additionalProperties: false
      required: [available, pre, locked, sold]
      properties:
        available: {type: integer, format: int64}
        pre: {type: integer, format: int64}
        locked: {type: integer, format: int64}
        sold: {type: integer, format: int64}
    Movement:
      type: object
      description: "One change of a product at a location: the difference, and the counts there after it."
      additionalProperties: false
      required: [time, cause, sku, location, actor, change, after]
      properties:
        time: {type: string, format: date-time}
        cause: {type: string}
        sku: {$ref: "#/components/schemas/SKU"}
        location: {$ref: "#/components/schemas/Location"}
        order: {type: string, description: The id of the cart or order behind it.}
        actor: {type: string, description: Who made the change.}
        reason: {type: string}
        change: {$ref: "#/components/schemas/Counts"}
        after: {$ref: "#/components/schemas/Counts"}
    MovementList:
      type: object
      description: A page of a product's changes.
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Movement"}}
        next: {$ref: "#/components/schemas/Cursor"}
    Component:
      type: object
      description: The units of a product in one kit.
      additionalProperties: false
      required: [sku, quantity]
      properties:
        sku: {$ref: "#/components/schemas/SKU"}
        quantity: {type: integer, format: int64, minimum: 1, maximum: 1000000000}
    BundleRequest:
      type: object
      description: A kit's recipe.
      additionalProperties: false
      required: [components]
      properties:
        components: {type: array, minItems: 1, maxItems: 100, description: "At most 100 in all, counting those of kits inside it, and at most five kits deep.", items: {$ref: "#/components/schemas/Component"}}
      example: {components: [{sku: MUG, quantity: 2}, {sku: TEA, quantity: 1}]}
    Bundle:
      type: object
      description: A kit, with how many of it the components make.
      additionalProperties: false
      required: [sku, components, available, sellable]
      properties:
        sku: {$ref: "#/components/schemas/SKU"}
        components: {type: array, items: {$ref: "#/components/schemas/Component"}}
        available: {type: integer, format: int64}
        sellable: {type: integer, format: int64}
    Availability:
      type: object
      description: What is left of a product or kit.
      additionalProperties: false
      required: [sku, available, sellable]
      properties:
        sku: {$ref: "#/components/schemas/SKU"}
        available: {type: integer, format: int64}
        sellable: {type: integer, format: int64}
    AvailabilityList:
      type: object
      description: The products asked for.
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Availability"}}

    ImportResult:
      type: object
      description: The summary of an import.
      additionalProperties: false
      required: [dry_run, layout, as_of, rows, created, changed, unchanged, skipped, changes]
      properties:
        dry_run: {type: boolean}
        layout: {type: string, description: The layout that the header was read as., example: plain}
        as_of: {type: string, format: date-time}
        rows: {type: integer, format: int64, description: The rows read.}
        created: {type: integer, format: int64}
        changed: {type: integer, format: int64}
        unchanged: {type: integer, format: int64}
        skipped: {type: integer, format: int64, description: Rows that by their layout carry no count.}
        changes: {type: array, maxItems: 1000, description: "The first 1,000 changes.", items: {$ref: "#/components/schemas/ImportChange"}}
      x-go-type-skip-optional-pointer: false
    ImportChange:
      type: object
      description: What a row does to `on_hand`.
      additionalProperties: false
      required: [row, sku, location, after]
      properties:
        row: {type: integer, format: int64}
        sku: {$ref: "#/components/schemas/SKU"}
        location: {$ref: "#/components/schemas/Location"}
        before: {type: integer, format: int64, description: Left out if the product or location is new., x-go-type-skip-optional-pointer: false}
        after: {type: integer, format: int64}
    ImportPhase:
      type: string
      description: Nothing changes until `applying`.
      enum: [checking, applying]
    ImportProgress:
      type: object
      description: One line of a streamed import. The last has `result` or `error`.
      additionalProperties: false
      required: [phase, done, total]
      properties:
        phase: {$ref: "#/components/schemas/ImportPhase"}
        done: {type: integer, format: int64}
        total: {type: integer, format: int64, description: 0 while it is not known.}
        result: {$ref: "#/components/schemas/ImportResult"}
        error: {$ref: "#/components/schemas/Problem"}

    LockRequest:
      type: object
      description: Existing products to lock together. `ttl_seconds` defaults to 60.
      additionalProperties: false
      required: [skus, owner]
      properties:
        skus: {type: array, x-go-name: SKUs, minItems: 1, maxItems: 10000, items: {$ref: "#/components/schemas/SKU"}}
        owner: {type: string, minLength: 1, maxLength: 128, description: Shown to whoever meets the lock.}
        reason: {type: string}
        ttl_seconds: {$ref: "#/components/schemas/TTLSeconds"}
        wait_seconds: {type: integer, format: int64, minimum: 0, maximum: 3600, default: 0, description: How long to wait in line for products that are locked.}
      example: {skus: [MUG, TEA], owner: warehouse, reason: stock count, ttl_seconds: 300}
    RenewRequest:
      type: object
      description: A lock's new time to live.
      additionalProperties: false
      properties:
        ttl_seconds: {$ref: "#/components/schemas/TTLSeconds"}
    LockGrant:
      type: object
      description: A held lock.
      additionalProperties: false
      required: [id, token, expires_at]
      properties:
        id: {type: string}
        token: {type: integer, format: int64, description: The fencing token to send as `Lock-Token`. It grows with each grant on a product and fits in 53 bits.}
        expires_at: {type: string, format: date-time}
    LockKind:
      type: string
      description: An `api` lock was taken by a caller. A `batch` lock is a node's own, and lasts milliseconds.
      enum: [api, batch]
    Lock:
      type: object
      description: One held product.
      additionalProperties: false
      required: [id, kind, sku, owner, reason, node, token, acquired_at, expires_at, waiters, waiting]
      properties:
        id: {type: string}
        kind: {$ref: "#/components/schemas/LockKind"}
        sku: {$ref: "#/components/schemas/SKU"}
        owner: {type: string}
        reason: {type: string}
        node: {type: string}
        token: {type: integer, format: int64, description: 0 for a `batch` lock.}
        acquired_at: {type: string, format: date-time}
        expires_at: {type: string, format: date-time}
        waiters: {type: integer, format: int64, description: How many wait for the product.}
        waiting: {type: array, description: The first few who wait., items: {$ref: "#/components/schemas/Waiter"}}
    Waiter:
      type: object
      description: Someone who waits for a locked product.
      additionalProperties: false
      required: [owner, node, since]
      properties:
        owner: {type: string}
        node: {type: string}
        since: {type: string, format: date-time}
    LockList:
      type: object
      description: A page of held products.
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Lock"}}
        next: {$ref: "#/components/schemas/Cursor"}

    EventType:
      type: string
      description: "`order.paid` fires once, and part payments fire `order.updated`. `stock.low` fires as `available` falls to `low_stock` or below, and again only after it has been above. `stock.out` and `stock.back` follow `sellable`."
      enum:
        - order.created
        - order.updated
        - order.paid
        - order.cancelled
        - order.expired
        - order.refunded
        - stock.changed
        - stock.low
        - stock.out
        - stock.back
        - stock.short
        - lock.forced
        - cache.drift
    Event:
      type: object
      description: Something that happened. A webhook's body is one event.
      additionalProperties: false
      required: [id, type, time, data]
      properties:
        id: {type: string}
        type: {$ref: "#/components/schemas/EventType"}
        time: {type: string, format: date-time}
        data: {$ref: "#/components/schemas/EventData"}
    EventData:
      type: object
      description: What an event is about. Its type decides which fields are there.
      additionalProperties: false
      properties:
        id: {type: string, description: "The order, or the lock that was forced."}
        status: {$ref: "#/components/schemas/OrderStatus"}
        customer: {$ref: "#/components/schemas/Customer"}
        sku: {$ref: "#/components/schemas/SKU"}
        location: {$ref: "#/components/schemas/Location"}
        available: {type: integer, format: int64, x-go-type-skip-optional-pointer: false}
        sellable: {type: integer, format: int64, x-go-type-skip-optional-pointer: false}
        cause: {type: string}
        actor: {type: string}
        reason: {type: string}
        owner: {type: string, description: Who held the lock that was forced.}
        cached: {type: integer, format: int64, description: The wrong count that Redis had., x-go-type-skip-optional-pointer: false}
    EventList:
      type: object
      description: A page of the feed.
      additionalProperties: false
      required: [items, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Event"}}
        next: {type: string, description: Always set. Pass it as `after` to go on.}
    WebhookRequest:
      type: object
      description: A subscription.
      additionalProperties: false
      required: [url]
      properties:
        url: {type: string, description: An http or https URL. Link-local addresses are refused.}
        types: {type: array, description: The events to send. The default is all., items: {$ref: "#/components/schemas/EventType"}}
      example: {url: "https://shop.example/hooks/stock", types: [stock.low]}
    Webhook:
      type: object
      description: A subscription and how its deliveries are going.
      additionalProperties: false
      required: [id, url, types, created_at, backlog, failures]
      properties:
        id: {type: string}
        url: {type: string}
        types: {type: array, description: Empty means all., items: {$ref: "#/components/schemas/EventType"}}
        created_at: {type: string, format: date-time}
        secret: {type: string, description: The signing secret. It is shown on creation only.}
        backlog: {type: integer, format: int64, description: How much is still to be delivered.}
        failures: {type: integer, format: int64, description: Failed attempts since the last delivery.}
        last_error: {type: string}
        last_delivered_at: {type: string, format: date-time}
        next_attempt_at: {type: string, format: date-time}
    WebhookList:
      type: object
      description: A page of webhooks.
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Webhook"}}
        next: {$ref: "#/components/schemas/Cursor"}

    SaleRequest:
      type: object
      description: A flash sale. Its `per_customer` counts across all its products.
      additionalProperties: false
      required: [skus]
      properties:
        id: {$ref: "#/components/schemas/RequestID"}
        skus: {type: array, x-go-name: SKUs, minItems: 1, maxItems: 10000, items: {$ref: "#/components/schemas/SKU"}}
        starts_at: {type: string, format: date-time, description: The default is at once.}
        ends_at: {type: string, format: date-time, description: The default is never.}
        per_customer: {$ref: "#/components/schemas/PerCustomer"}
      example: {id: launch, skus: [MUG], starts_at: "2030-06-01T09:00:00Z", per_customer: 2}
    SaleState:
      type: string
      description: Where a sale is in its times. Its products sell only while it is `open`.
      enum: [scheduled, open, closed]
    Sale:
      type: object
      description: A flash sale and its progress.
      additionalProperties: false
      required: [id, skus, state, products, admitted, refused, queue_lag, drift]
      properties:
        id: {type: string}
        skus: {type: array, x-go-name: SKUs, items: {$ref: "#/components/schemas/SKU"}}
        starts_at: {type: string, format: date-time}
        ends_at: {type: string, format: date-time}
        per_customer: {$ref: "#/components/schemas/PerCustomer"}
        state: {$ref: "#/components/schemas/SaleState"}
        products: {type: array, items: {$ref: "#/components/schemas/SaleProduct"}}
        admitted: {type: integer, format: int64, description: Orders that the gate let through.}
        refused: {type: integer, format: int64, description: Orders that the gate refused.}
        queue_lag: {type: integer, format: int64, description: Asynchronous orders that are not decided yet.}
        drift: {type: integer, format: int64, description: How far Redis is from the database.}
    SaleProduct:
      type: object
      description: What is left of a product in a sale.
      additionalProperties: false
      required: [sku, available, sellable]
      properties:
        sku: {$ref: "#/components/schemas/SKU"}
        available: {type: integer, format: int64}
        sellable: {type: integer, format: int64}
        gate: {type: integer, format: int64, description: "The units in Redis, where there is one.", x-go-type-skip-optional-pointer: false}
    SaleList:
      type: object
      description: A page of sales.
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Sale"}}
        next: {$ref: "#/components/schemas/Cursor"}
    Reconciliation:
      type: object
      description: How many of Redis's counts were checked, and how many were wrong.
      additionalProperties: false
      required: [checked, repaired]
      properties:
        checked: {type: integer, format: int64}
        repaired: {type: integer, format: int64}

    KeyRequest:
      type: object
      description: A new key. Its name is recorded as the actor of its changes.
      additionalProperties: false
      required: [name, role]
      properties:
        name: {type: string, minLength: 1, maxLength: 128}
        role: {$ref: "#/components/schemas/Role"}
      example: {name: web-shop, role: shop}
    Key:
      type: object
      description: An API key.
      additionalProperties: false
      required: [id, name, role, created_at]
      properties:
        id: {type: string}
        name: {type: string}
        role: {$ref: "#/components/schemas/Role"}
        created_at: {type: string, format: date-time}
        key: {type: string, description: The bearer token. It is shown on creation only.}
    KeyList:
      type: object
      description: A page of keys.
      additionalProperties: false
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Key"}}
        next: {$ref: "#/components/schemas/Cursor"}
    Identity:
      type: object
      description: The caller.
      additionalProperties: false
      required: [name, role]
      properties:
        name: {type: string}
        role: {$ref: "#/components/schemas/Role"}

    Status:
      type: object
      description: The state of the service.
      additionalProperties: false
      required: [time, node, version, nodes, stores, units, products, contended, hottest]
      properties:
        time: {type: string, format: date-time, description: The time by the database's clock.}
        node: {type: string, description: The id of the node that answered.}
        version: {type: string}
        nodes: {type: array, items: {$ref: "#/components/schemas/Node"}}
        stores: {type: array, items: {$ref: "#/components/schemas/StoreHealth"}}
        units: {$ref: "#/components/schemas/Counts"}
        products: {type: integer, format: int64, description: How many products there are.}
        contended: {type: array, description: The products most waited for lately., items: {$ref: "#/components/schemas/ContendedProduct"}}
        hottest: {type: array, description: The products most ordered lately., items: {$ref: "#/components/schemas/HotProduct"}}
    Node:
      type: object
      description: One live server.
      additionalProperties: false
      required: [id, address, version, lock_store, started_at, seen_at, traffic]
      properties:
        id: {type: string}
        address: {type: string}
        version: {type: string}
        lock_store: {type: string}
        started_at: {type: string, format: date-time}
        seen_at: {type: string, format: date-time}
        traffic: {$ref: "#/components/schemas/Traffic"}
    Traffic:
      type: object
      description: A node's counts since it started, and its recent latency.
      additionalProperties: false
      required: [requests, orders, refusals, p50_ms, p99_ms]
      properties:
        requests: {type: integer, format: int64}
        orders: {type: integer, format: int64}
        refusals: {type: integer, format: int64}
        p50_ms: {type: number, format: double}
        p99_ms: {type: number, format: double}
    StoreHealth:
      type: object
      description: How a database, lock store, cache or broker answers this node.
      additionalProperties: false
      required: [name, kind, healthy, latency_ms]
      properties:
        name: {type: string, example: database}
        kind: {type: string, example: mysql}
        healthy: {type: boolean}
        latency_ms: {type: number, format: double}
        error: {type: string}
    ContendedProduct:
      type: object
      description: How often and how long a product was waited for.
      additionalProperties: false
      required: [sku, waits, waited_ms]
      properties:
        sku: {$ref: "#/components/schemas/SKU"}
        waits: {type: integer, format: int64}
        waited_ms: {type: number, format: double}
    HotProduct:
      type: object
      description: The units of a product that were ordered lately.
      additionalProperties: false
      required: [sku, units]
      properties:
        sku: {$ref: "#/components/schemas/SKU"}
        units: {type: integer, format: int64}
    Audit:
      type: object
      description: The findings of an audit.
      additionalProperties: false
      required: [ok, problems, products, orders]
      properties:
        ok: {type: boolean}
        problems: {type: array, items: {$ref: "#/components/schemas/AuditProblem"}}
        products: {type: integer, format: int64, description: How many products were checked.}
        orders: {type: integer, format: int64, description: How many orders were checked.}
    AuditProblem:
      type: object
      description: One place where the books do not balance.
      additionalProperties: false
      required: [detail]
      properties:
        sku: {$ref: "#/components/schemas/SKU"}
        location: {$ref: "#/components/schemas/Location"}
        order: {type: string}
        detail: {type: string}
    Probe:
      type: object
      description: A probe's answer.
      additionalProperties: false
      required: [status]
      properties:
        status: {type: string, example: ok}

    Code:
      type: string
      description: The kind of a problem, for a program to branch on.
      enum:
        - invalid_request
        - unauthenticated
        - forbidden
        - not_found
        - method_not_allowed
        - insufficient_stock
        - id_conflict
        - version_conflict
        - limit_exceeded
        - sale_not_open
        - order_expired
        - invalid_state
        - lock_lost
        - cursor_expired
        - too_large
        - unknown_sku
        - product_locked
        - internal
        - overloaded
        - unavailable
    Problem:
      type: object
      description: An RFC 9457 problem.
      additionalProperties: false
      required: [type, title, status, code, detail]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer, description: The HTTP status.}
        code: {$ref: "#/components/schemas/Code"}
        detail: {type: string, description: "What is wrong, and what to do."}
        field: {type: string, description: The field that is wrong.}
        shortages: {type: array, description: "Every short product, with `insufficient_stock`.", items: {$ref: "#/components/schemas/Shortage"}}
        skus: {type: array, x-go-name: SKUs, description: "The products concerned, as with `unknown_sku`.", items: {type: string}}
        state: {type: string, description: "The state that the order is in, with `invalid_state`."}
        holder: {$ref: "#/components/schemas/LockHolder"}
        rows: {type: array, description: The bad rows of a stock file., items: {$ref: "#/components/schemas/RowProblem"}}
      example:
        type: about:blank
        title: Conflict
        status: 409
        code: insufficient_stock
        detail: MUG has 1 to sell, and 2 were requested.
        shortages: [{sku: MUG, requested: 2, available: 1, sellable: 1}]
      x-go-type-skip-optional-pointer: false
    Shortage:
      type: object
      description: A product of which there is too little.
      additionalProperties: false
      required: [sku, requested, available, sellable]
      properties:
        sku: {$ref: "#/components/schemas/SKU"}
        location: {$ref: "#/components/schemas/Location"}
        requested: {type: integer, format: int64}
        available: {type: integer, format: int64}
        sellable: {type: integer, format: int64}
    LockHolder:
      type: object
      description: The lock that a request met.
      additionalProperties: false
      required: [id, sku, owner, reason, expires_at]
      properties:
        id: {type: string}
        sku: {$ref: "#/components/schemas/SKU"}
        owner: {type: string}
        reason: {type: string}
        expires_at: {type: string, format: date-time}
      x-go-type-skip-optional-pointer: false
    RowProblem:
      type: object
      description: What is wrong in one row of a stock file.
      additionalProperties: false
      required: [row, column, detail]
      properties:
        row: {type: integer, format: int64, description: Counted from 1 as a spreadsheet shows it.}
        column: {type: string}
        detail: {type: string}
