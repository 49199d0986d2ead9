apiVersion: apps/v1
kind: Deployment
metadata:
  name: tahini
  labels: { app.kubernetes.io/component: gateway }
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: tahini }
  template:
    metadata:
      labels: { app.kubernetes.io/name: tahini, app.kubernetes.io/component: gateway }
    spec:
      containers:
        - name: hub
          args: [serve, gateway, --host, 0.0.0.0, --port, '9042']
          env:
            - { name: TAHINI_AUTH_URL, value: 'http://tahini-auth:9042' }
            - { name: TAHINI_DATASETS_URL, value: 'http://tahini-datasets:9042' }
            - { name: TAHINI_LOGS_URL, value: 'http://tahini-logs:9042' }
            - { name: TAHINI_PIPES_URL, value: 'http://tahini-pipes:9042' }
            - { name: TAHINI_SCHEDULES_URL, value: 'http://tahini-schedules:9042' }
            - { name: TAHINI_SYSTEMS_URL, value: 'http://tahini-systems:9042' }
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 512Mi }
---
apiVersion: v1
kind: Service
metadata:
  name: tahini
spec:
  selector: { app.kubernetes.io/name: tahini }
  ports:
    - { name: http, port: 9042, targetPort: http }
