apiVersion: apps/v1
kind: Deployment
metadata:
  name: tahini-worker
  labels: { app.kubernetes.io/component: worker }
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: tahini-worker }
  template:
    metadata:
      labels: { app.kubernetes.io/name: tahini-worker, app.kubernetes.io/component: worker }
    spec:
      containers:
        - name: hub
          args: [serve, worker, --host, 0.0.0.0, --port, '9042']
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 1Gi }
