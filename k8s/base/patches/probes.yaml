apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  strategy:
    type: RollingUpdate
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  template:
    spec:
      # A service has 20 s to answer its open requests.
      terminationGracePeriodSeconds: 40
      containers:
        - name: hub
          ports:
            - { name: http, containerPort: 9042 }
          # The port opens after the migrations, which may take long.
          startupProbe:
            httpGet: { path: /api/ping, port: http }
            periodSeconds: 2
            failureThreshold: 300
          # Not /api/health: an outage hits all pods at once, and they can still say what is wrong, and often read.
          readinessProbe:
            httpGet: { path: /api/ping, port: http }
            timeoutSeconds: 5
            periodSeconds: 10
          # Asks only the process, since a restart does not help while Postgres or Redis is away.
          livenessProbe:
            httpGet: { path: /api/ping, port: http }
            timeoutSeconds: 10
            periodSeconds: 20
            failureThreshold: 6
