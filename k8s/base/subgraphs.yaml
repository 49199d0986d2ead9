apiVersion: apps/v1
kind: Deployment
metadata:
  name: tahini-auth
  labels: { app.kubernetes.io/component: subgraph }
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: tahini-auth }
  template:
    metadata:
      labels: { app.kubernetes.io/name: tahini-auth, app.kubernetes.io/component: subgraph }
    spec:
      containers:
        - name: hub
          args: [serve, auth, --host, 0.0.0.0, --port, '9042']
          resources:
            requests: { cpu: 50m, memory: 192Mi }
            limits: { memory: 512Mi }
---
apiVersion: v1
kind: Service
metadata:
  name: tahini-auth
spec:
  selector: { app.kubernetes.io/name: tahini-auth }
  ports:
    - { name: http, port: 9042, targetPort: http }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tahini-datasets
  labels: { app.kubernetes.io/component: subgraph }
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: tahini-datasets }
  template:
    metadata:
      labels: { app.kubernetes.io/name: tahini-datasets, app.kubernetes.io/component: subgraph }
    spec:
      containers:
        - name: hub
          args: [serve, datasets, --host, 0.0.0.0, --port, '9042']
          # Imports and posted entities are written here.
          resources:
            requests: { cpu: 50m, memory: 256Mi }
            limits: { memory: 1Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: tahini-datasets
spec:
  selector: { app.kubernetes.io/name: tahini-datasets }
  ports:
    - { name: http, port: 9042, targetPort: http }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tahini-logs
  labels: { app.kubernetes.io/component: subgraph }
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: tahini-logs }
  template:
    metadata:
      labels: { app.kubernetes.io/name: tahini-logs, app.kubernetes.io/component: subgraph }
    spec:
      containers:
        - name: hub
          args: [serve, logs, --host, 0.0.0.0, --port, '9042']
          resources:
            requests: { cpu: 50m, memory: 192Mi }
            limits: { memory: 512Mi }
---
apiVersion: v1
kind: Service
metadata:
  name: tahini-logs
spec:
  selector: { app.kubernetes.io/name: tahini-logs }
  ports:
    - { name: http, port: 9042, targetPort: http }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tahini-pipes
  labels: { app.kubernetes.io/component: subgraph }
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: tahini-pipes }
  template:
    metadata:
      labels: { app.kubernetes.io/name: tahini-pipes, app.kubernetes.io/component: subgraph }
    spec:
      containers:
        - name: hub
          args: [serve, pipes, --host, 0.0.0.0, --port, '9042']
          # Pushes, publishers and previews do their work here.
          resources:
            requests: { cpu: 100m, memory: 384Mi }
            limits: { memory: 1Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: tahini-pipes
spec:
  selector: { app.kubernetes.io/name: tahini-pipes }
  ports:
    - { name: http, port: 9042, targetPort: http }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tahini-schedules
  labels: { app.kubernetes.io/component: subgraph }
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: tahini-schedules }
  template:
    metadata:
      labels: { app.kubernetes.io/name: tahini-schedules, app.kubernetes.io/component: subgraph }
    spec:
      containers:
        - name: hub
          args: [serve, schedules, --host, 0.0.0.0, --port, '9042']
          resources:
            requests: { cpu: 50m, memory: 192Mi }
            limits: { memory: 512Mi }
---
apiVersion: v1
kind: Service
metadata:
  name: tahini-schedules
spec:
  selector: { app.kubernetes.io/name: tahini-schedules }
  ports:
    - { name: http, port: 9042, targetPort: http }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tahini-systems
  labels: { app.kubernetes.io/component: subgraph }
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: tahini-systems }
  template:
    metadata:
      labels: { app.kubernetes.io/name: tahini-systems, app.kubernetes.io/component: subgraph }
    spec:
      containers:
        - name: hub
          args: [serve, systems, --host, 0.0.0.0, --port, '9042']
          resources:
            requests: { cpu: 50m, memory: 192Mi }
            limits: { memory: 512Mi }
---
apiVersion: v1
kind: Service
metadata:
  name: tahini-systems
spec:
  selector: { app.kubernetes.io/name: tahini-systems }
  ports:
    - { name: http, port: 9042, targetPort: http }
