apiVersion: apps/v1
kind: Deployment
metadata:
  name: stocklock
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    spec:
      automountServiceAccountToken: false
      # The Service's variables would have the same prefix as the server's settings.
      enableServiceLinks: false
      # The drain delay, and then up to 25 s for the requests in flight.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: stocklock}
      containers:
        - name: stocklock
          image: stocklock
          args: [serve, --drain-delay=5s, --log-format=json]
          envFrom:
            - secretRef: {name: stocklock}
          # Named one by one so that a pod cannot start without them, and sell from a store of its own.
          env:
            - name: STOCKLOCK_MYSQL
              valueFrom: {secretKeyRef: {name: stocklock, key: STOCKLOCK_MYSQL}}
            - name: STOCKLOCK_ETCD
              valueFrom: {secretKeyRef: {name: stocklock, key: STOCKLOCK_ETCD}}
          ports:
            - {name: http, containerPort: 8080}
          # A node may wait ten minutes for another's migration.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 2
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
