apiVersion: apps/v1
kind: Deployment
metadata:
  name: tahini-redis
spec:
  # Two at once would split the services between them.
  strategy:
    type: Recreate
  selector:
    matchLabels: { app.kubernetes.io/name: tahini-redis }
  template:
    metadata:
      labels: { app.kubernetes.io/name: tahini-redis }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: redis
          image: redis:8
          # It saves nothing, since the hub rebuilds from Postgres what Redis loses.
          args: [--save, '', --maxmemory-policy, noeviction, --requirepass, $(REDIS_PASSWORD)]
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: { name: tahini, key: REDIS_PASSWORD }
          ports:
            - { name: server, containerPort: 6379 }
          readinessProbe:
            tcpSocket: { port: server }
          resources:
            requests: { cpu: 50m, memory: 64Mi }
            limits: { memory: 256Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
---
apiVersion: v1
kind: Service
metadata:
  name: tahini-redis
spec:
  selector: { app.kubernetes.io/name: tahini-redis }
  ports:
    - { name: server, port: 6379, targetPort: server }
